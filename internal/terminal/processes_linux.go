package terminal

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Machine names the host and the container whose processes can be seen from here.
func Machine() string {
	host, _ := os.Hostname()
	namespace, err := os.Readlink("/proc/self/ns/pid")
	if err != nil {
		return ""
	}
	return host + " " + namespace
}

// liveEnvironments returns the variables with which each process was started, as far as they may be read.
func liveEnvironments() [][]byte {
	// The pattern is valid.
	paths, _ := filepath.Glob("/proc/[0-9]*/environ")
	var all [][]byte
	for _, path := range paths {
		if environment, err := os.ReadFile(path); err == nil {
			all = append(all, environment)
		}
	}
	return all
}

// parentProgram returns the name of the program that has started this one, or "".
func parentProgram() string {
	name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", os.Getppid()))
	return strings.TrimSpace(string(name))
}
