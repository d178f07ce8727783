// Command kubectl-tfctx is the kubectl plugin that turns Terraform state into
// kubeconfig contexts.
package main

import (
	"os"

	"github.com/tfctx/kubectl-tfctx/internal/cli"
)

// version is set by the linker in a release.
var version string

func main() {
	tuneCollector()
	os.Exit(cli.Run(os.Args, cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}, version))
}
