// Package stack opens what one "terraform apply" acts on: its code, its
// variables and its state. A directory has a stack for each workspace, and a
// Terragrunt unit is one. A state file, a URL and a pipe are stacks too, though
// they may have no code.
//
// Opening a stack reads next to nothing. Each part loads when it is first asked
// for, so a command pays only for the parts that it uses.
package stack

import (
	"cmp"
	"path/filepath"
	"sync"

	"github.com/tfctx/kubectl-tfctx/internal/backend"
	"github.com/tfctx/kubectl-tfctx/internal/environments"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/settings"
	"github.com/tfctx/kubectl-tfctx/internal/terragrunt"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/workdir"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// Kind says what a stack was opened from.
type Kind int

// The kinds.
const (
	// Directory is a Terraform directory or a Terragrunt unit.
	Directory Kind = iota
	// File is a state, or what Terraform prints of one. The file may be missing.
	File
	// URL is the address of one state.
	URL
	// Pipe is standard input, or a path that is not a regular file. It may carry
	// something else the next time.
	Pipe
	// Memory is code and state that the caller holds, or that a plan does.
	Memory
)

// Request is what the user says of how to read a stack.
type Request struct {
	// Env names one of a root's environments. The settings below go on top of its own.
	Env string
	// Workspace replaces the selected one.
	Workspace string
	// BackendConfig holds KEY=VALUE pairs and files, as for "terraform init -backend-config".
	BackendConfig []string
	// AWSProfile is for an S3 backend that names no credentials.
	AWSProfile string
	// TrustedHosts may be sent the user's credentials when a checkout names them.
	TrustedHosts []string
	// Variables are the --var and --var-file flags, in order.
	Variables []Variable
	// KeepsType, if it is set, chooses more types of resource for [Stack.State] to keep.
	KeepsType func(resourceType string) bool

	// Files, if it is set, is where the code is read from in place of the disk.
	Files files.Reader

	// Offline makes a state that is not in a readable file count as none.
	Offline bool
	// ByProgram has terraform, tofu or terragrunt fetch a directory's state.
	ByProgram bool
	// FromMark is set for a URL that a mark remembers, and the user has not typed.
	FromMark bool
}

// Stack is one body of code with one state. It is not for concurrent use, though
// several stacks of one [Opener] may be used side by side.
type Stack struct {
	// Name is what messages call the stack. It holds no secret.
	Name string
	Kind Kind
	// Dir is the real path of the Terraform directory, or "". A state file has
	// one if it lies among code.
	Dir string

	opener  *Opener
	request Request
	// location is the path or the URL as it was given.
	location string
	// codeFiles is where the code is read from.
	codeFiles files.Reader
	// heldState is the state of a stack in memory.
	heldState *tfstate.State
	// plan is set for a stack in memory that is a plan's.
	plan *Plan

	// codeDir is the directory of its code as the user would name it, and isUnit says whether Terragrunt runs that.
	codeDir string
	isUnit  bool
	// isUpstream is set for a stack that is evaluated only for its outputs, under the lock of those.
	isUpstream bool

	// These load once. The stacks of one directory's workspaces share all but the last.
	workdir      func() (workdir.Dir, error)
	unit         func() *terragrunt.Unit
	environments func() environments.Set
	chosen       func() (environments.Environment, error)
	backend      func() (*backend.Backend, error)
	place        func() string
	code         func() *code
}

// Environment returns the machine that the stack would be applied on.
func (s *Stack) Environment() Environment { return s.opener.Environment }

// Workspace returns the one that was asked for, or else the one that is selected.
// A URL and a pipe have none.
func (s *Stack) Workspace() string {
	if s.Kind == Memory {
		return cmp.Or(s.request.Workspace, tfconfig.DefaultWorkspace)
	}
	if s.Kind == Directory && s.request.Workspace != "" {
		return s.request.Workspace
	}
	if s.request.Env != "" {
		// An environment that cannot be used has none.
		chosen, _ := s.chosen()
		return cmp.Or(chosen.Workspace, tfconfig.DefaultWorkspace)
	}
	return s.SelectedWorkspace()
}

// SelectedWorkspace returns the one that Terraform would use in the stack's directory, or "".
func (s *Stack) SelectedWorkspace() string {
	if s.Kind != Directory && s.Kind != File {
		return ""
	}
	// A unit that has not been initialised has selected none.
	dir, _ := s.workdir()
	return dir.SelectedWorkspace()
}

// Address returns the key of the stack's state, which is its identity: a file's
// real path, or a remote state's URL. It is "" for a state that only its lineage
// identifies. Finding it asks nothing of the network.
func (s *Stack) Address() (string, error) {
	switch s.Kind {
	case File:
		return files.RealPath(s.location), nil
	case Directory, URL:
		b, err := s.backend()
		if err != nil {
			return "", err
		}
		return b.Key(s.Workspace()), nil
	default:
		return "", nil
	}
}

// Project returns the settings file of the stack's checkout. Piped input has
// that of the current directory.
func (s *Stack) Project() (settings.Project, error) {
	switch {
	case s.Kind == Directory || s.plan != nil:
		return settings.ReadProject(s.opener.Log, s.Dir)
	case s.Kind == File && files.Exists(s.location):
		return settings.ReadProject(s.opener.Log, filepath.Dir(files.RealPath(s.location)))
	case s.location == stdinPath:
		return settings.ReadProject(s.opener.Log, files.RealPath("."))
	default:
		return settings.Project{}, nil
	}
}

// Doubt says why the stack's state may no longer be the one that its code uses, or is nil.
func (s *Stack) Doubt() error {
	b, err := s.backend()
	if err != nil {
		return nil //nolint:nilerr // Reading the state reports this error.
	}
	return b.Doubt
}

// Reading returns what a mark must remember, none of it secret, to read the state again.
func (s *Stack) Reading() mark.Reading {
	b, err := s.backend()
	if err != nil {
		return mark.Reading{}
	}
	return mark.Reading{
		Profile: b.Profile,
		Backend: backend.PublicOverrides(s.request.BackendConfig, s.Dir),
		Trusted: b.Trusted,
		Alone:   b.Settings,
		Place:   s.placeIfNoAddress(),
	}
}

// Command returns how Terraform is run for the stack, for the user to paste.
func (s *Stack) Command() string {
	// A unit that has not been initialised is run all the same.
	dir, _ := s.workdir()
	if s.request.Workspace == "" && s.Workspace() == s.SelectedWorkspace() {
		return dir.Command()
	}
	return "TF_WORKSPACE=" + plain.Shell(s.Workspace()) + " " + dir.Command()
}

func (s *Stack) findWorkdir() (workdir.Dir, error) {
	if !s.isUnit {
		return workdir.Root(s.codeDir), nil
	}
	return workdir.FindUnit(s.codeDir, s.unit().DownloadDir())
}

// inWorkspace returns the stack of another workspace of the same directory.
func (s *Stack) inWorkspace(name string) *Stack {
	other := *s
	other.request.Workspace = name
	other.code = sync.OnceValue(other.assembleBare)
	return &other
}
