//go:build e2e

// Package e2e tests the built program against real Terraform, kubectl,
// kube-apiserver and the vendors' programs. "make e2e" installs them.
//
// The tests run in Linux namespaces of their own. The only network is a private
// loopback, and whatever they start dies with them.
package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// The variables that "make e2e" sets, and one that marks the inner process.
const (
	toolsVar    = "E2E_TOOLS"
	programVar  = "E2E_PROGRAM"
	isolatedVar = "E2E_ISOLATED_DIR"
)

func TestMain(m *testing.M) {
	run := isolate
	if os.Getenv(isolatedVar) != "" {
		run = func() error { return errors.Join(raiseLoopback(), unix.Mount("proc", "/proc", "proc", 0, "")) }
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "e2e:", err)
		os.Exit(1)
	}
	if os.Getenv(isolatedVar) != "" {
		m.Run()
	}
}

// isolate runs the tests again in new namespaces.
func isolate() error {
	if os.Getenv(toolsVar) == "" || os.Getenv(programVar) == "" {
		return errors.New("run these tests with: make e2e")
	}
	dir, err := os.MkdirTemp("", "e2e")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	stopPassingOnIgnoredSignals()
	cmd := exec.Command(os.Args[0], os.Args[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.Env = append(os.Environ(), isolatedVar+"="+dir, "TMPDIR="+dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWNET | syscall.CLONE_NEWPID, Unshareflags: syscall.CLONE_NEWNS, Pdeathsig: syscall.SIGKILL,
	}
	if os.Geteuid() != 0 {
		cmd.SysProcAttr.Cloneflags |= syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	return cmd.Run()
}

// stopPassingOnIgnoredSignals lets tests send signals even under nohup or in a script's background job.
// A child inherits that a signal is ignored, but not that it is caught, so these are caught and dropped.
func stopPassingOnIgnoredSignals() {
	for _, s := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
		if signal.Ignored(s) {
			signal.Notify(make(chan os.Signal, 1), s)
		}
	}
}

func raiseLoopback() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, request)
}

// tool returns the path of a program that hack/install-tools has installed.
func tool(set, name string) string { return filepath.Join(os.Getenv(toolsVar), set, "bin", name) }

// shared returns a path that lasts for all the tests.
func shared(name string) string { return filepath.Join(os.Getenv(isolatedVar), name) }

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// got is must for a call that also returns a value.
func got[T any](value T, err error) T {
	must(err)
	return value
}

func writeFile(path, content string) string {
	must(os.MkdirAll(filepath.Dir(path), 0o700))
	must(os.WriteFile(path, []byte(content), 0o700))
	return path
}
