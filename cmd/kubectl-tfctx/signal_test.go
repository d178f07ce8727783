//go:build unix

package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestASignalEndsAReadOfASilentPipe(t *testing.T) {
	t.Parallel()
	for name, args := range map[string]string{
		"list":  "list --kubeconfig pipe",
		"use":   "use a --kubeconfig pipe",
		"exec":  "exec a --kubeconfig pipe -- true",
		"state": "sync pipe",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScratch(t)
			pipe := filepath.Join(s.home, "pipe")
			if err := syscall.Mkfifo(pipe, 0o600); err != nil {
				t.Fatal(err)
			}
			var stderr bytes.Buffer
			cmd := s.command("kubectl-tfctx", strings.Fields(args)...)
			cmd.Stderr = &stderr
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}

			// This returns once the program has the pipe open.
			writer, err := os.OpenFile(pipe, os.O_WRONLY, 0)
			if err != nil {
				t.Fatal(err)
			}
			defer writer.Close()
			if err := cmd.Process.Signal(syscall.SIGTERM); err != nil {
				t.Fatal(err)
			}
			if code := exitCode(cmd.Wait()); code != 130 || !strings.Contains(stderr.String(), "interrupted") {
				t.Errorf("exit code %d:\n%s", code, &stderr)
			}
		})
	}
}
