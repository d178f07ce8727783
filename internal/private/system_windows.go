package private

import (
	"cmp"
	"os"
	"os/exec"
	"syscall"
)

// Shell returns the user's shell. Windows records none, so PowerShell is preferred.
func Shell() string {
	for _, name := range []string{os.Getenv("SHELL"), "pwsh", "powershell"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return cmp.Or(os.Getenv("COMSPEC"), "cmd")
}

func relayed() []os.Signal { return []os.Signal{syscall.SIGINT, syscall.SIGTERM} }

// fromTerminal is true of all: the console tells every process attached to it.
func fromTerminal(os.Signal) bool { return true }
