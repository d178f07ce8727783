//go:build unix

package private

import (
	"cmp"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// Shell returns the user's shell.
func Shell() string { return cmp.Or(os.Getenv("SHELL"), "/bin/sh") }

func relayed() []os.Signal {
	return []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGPIPE}
}

// fromTerminal reports whether s is one that a key sends to the whole
// foreground process group, and we are in that group.
func fromTerminal(s os.Signal) bool {
	if s != syscall.SIGINT && s != syscall.SIGQUIT {
		return false
	}
	tty, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer tty.Close()
	foreground, err := unix.IoctlGetInt(int(tty.Fd()), unix.TIOCGPGRP)
	return err == nil && foreground == syscall.Getpgrp()
}
