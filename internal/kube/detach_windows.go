package kube

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// detach takes a program's console away.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
}
