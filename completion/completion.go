// Package completion holds the shell scripts that complete kubectl-tfctx.
//
// Each asks "kubectl-tfctx __complete" and none evaluates the command line, so
// nothing typed or completed is run before Enter.
package completion

import "embed"

// Scripts has kubectl-tfctx.bash, .zsh, .fish and .ps1, and the helpers through
// which kubectl completes a plugin: kubectl_complete-tfctx and its .cmd.
//
//go:embed kubectl*
var Scripts embed.FS
