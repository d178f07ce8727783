@echo off
rem Lets kubectl complete "kubectl tfctx".
kubectl-tfctx __complete %*
