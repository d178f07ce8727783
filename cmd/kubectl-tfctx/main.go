// Command kubectl-tfctx is the kubectl plugin that turns Terraform state into
// kubeconfig contexts.
package main

import (
	"os"
	"runtime/debug"

	"github.com/tfctx/kubectl-tfctx/internal/cli"
)

// version is set by the linker in a release.
var version string

func main() {
	// Most runs end before a collection would pay for itself.
	debug.SetGCPercent(400)
	// With large input, that alone would let the heap grow to five times what is in use.
	debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), 640<<20))
	os.Exit(cli.Run(os.Args, cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}, version))
}
