//go:build unix

package kube

import (
	"os/exec"
	"syscall"
)

// detach takes a program's terminal away, and has its children end with it.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
