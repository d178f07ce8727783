package terminal

import (
	"os"

	"golang.org/x/sys/unix"
)

// Machine names the host whose processes can be seen from here. Its host name would change with the network.
func Machine() string {
	id, _ := unix.Sysctl("kern.uuid")
	return id
}

// liveEnvironments returns the arguments and the variables with which each of the user's processes was started.
func liveEnvironments() [][]byte {
	// The user's own processes can always be listed.
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid())
	var all [][]byte
	for _, p := range processes {
		if environment, err := unix.SysctlRaw("kern.procargs2", int(p.Proc.P_pid)); err == nil {
			all = append(all, environment)
		}
	}
	return all
}

// parentProgram returns the name of the program that has started this one, or "".
func parentProgram() string {
	parent, err := unix.SysctlKinfoProc("kern.proc.pid", os.Getppid())
	if err != nil {
		return ""
	}
	return unix.ByteSliceToString(parent.Proc.P_comm[:])
}
