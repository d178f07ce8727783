//go:build linux || darwin

package terminal

import (
	"errors"
	"syscall"
)

func mayBeAlive(processID int) bool { return !errors.Is(syscall.Kill(processID, 0), syscall.ESRCH) }
