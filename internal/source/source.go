// Package source holds the result of reading one source: a Terraform state, or
// one place in a cloud. The syncer makes these and the plan reads them, so the
// package links no SDK and does no I/O.
package source

import (
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/settings"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// Source is the scan of one state or of one place in a cloud, with how it was read.
type Source struct {
	cluster.Scan

	// Name is what messages call the source.
	Name string
	// Cause is the scan's error without the source's name in front.
	Cause error
	// Warning is something that the user should know of a source that could be read.
	Warning error

	// Dir is the real path of the Terraform directory, if there is one.
	Dir string
	// Workspace is set only if the state was found through that directory.
	Workspace string
	// Env is the environment that it was read in, if any, and Pairing says which files that has.
	Env, Pairing string
	// Project is the settings file of the checkout.
	Project settings.Project
	// CreatorLogins has, by resource address, the AWS login that made each EKS
	// cluster, as far as the code tells.
	CreatorLogins map[string]mark.Login

	// Recipes says how the source was asked for. There are several when earlier
	// syncs, each with its own filter, are repeated.
	Recipes []mark.Recipe
	// Search is set if the user's command looked for roots or workspaces, and found this one.
	Search mark.Search
	// IsRemembered is set when "sync --all" found the source in a context's mark.
	IsRemembered bool
	// IsCloud is set for a cloud's API.
	IsCloud bool
	// IsListed is set when that API was asked for all its clusters, and not just about some.
	IsListed bool
	// IsDiscovered is set for one root or workspace among many, which the user did not name.
	IsDiscovered bool
	// IsUnapplied is set for a discovered root that has no state, which is no error.
	IsUnapplied bool
	// ShortKey is the key without the S3 endpoint that the user's AWS settings add
	// to it, as the first release stored it. It is "" if they add none.
	ShortKey string
	// MovedTo is the key of the state that a remembered source's directory has now.
	MovedTo string
}

// Key says what the source is, however it was reached.
func (s Source) Key() string { return s.Source.Key }

// IsEmpty reports whether the source holds nothing that is, or may be, a cluster.
func (s Source) IsEmpty() bool { return len(s.Sightings) == 0 && len(s.Skipped) == 0 }

// Stdin is the key of piped input that has no lineage. It stands for whatever
// was piped in, so it is never known to be the same source twice.
const Stdin = "stdin"

// PipeKey returns the key of a state that came through a pipe.
func PipeKey(lineage string) string {
	if lineage == "" {
		return Stdin
	}
	return Stdin + ":" + lineage
}

// IsPipe reports whether a key is that of piped input.
func IsPipe(key string) bool { return key == Stdin || strings.HasPrefix(key, Stdin+":") }
