package stack

import (
	"errors"
	"path/filepath"

	"github.com/tfctx/kubectl-tfctx/internal/backend"
	"github.com/tfctx/kubectl-tfctx/internal/cloud/aws"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/same"
)

// ShortAddress returns the address without the S3 endpoint that the user's AWS
// settings add to it, as the first release stored it. It is "" if they add none.
func (s *Stack) ShortAddress() string {
	b, err := s.backend()
	if err != nil {
		return ""
	}
	return b.ShortKey(s.Workspace())
}

// Made says whether a claim in a context's mark was made by the state that the
// stack has now. The directory in a claim is only a memory: it may have been
// initialised for another state since.
func (s *Stack) Made(claim mark.Claim) same.Answer {
	address, err := s.Address()
	if address != "" && claim.Key == address {
		return same.Yes
	}
	if claim.Dir != files.RealPath(s.location) || claim.Workspace != s.Workspace() || claim.Env != s.Env() {
		return same.No
	}
	switch {
	case s.Kind != Directory:
		// The directory is gone.
		return same.CannotTell
	case address != "":
		return s.madeAtOtherEndpoint(claim)
	case claim.Recipe.Place != "" && claim.Recipe.Place == s.place():
		return same.Yes
	case claim.Recipe.Place != "":
		return same.No
	case errors.Is(err, backend.ErrUnsupported) && (IsURL(claim.Key) || filepath.IsAbs(claim.Key)):
		return same.No
	default:
		return same.CannotTell
	}
}

// MadeInAnyWorkspace is like [Stack.Made], for all the workspaces and environments of a directory.
func (s *Stack) MadeInAnyWorkspace(claim mark.Claim) same.Answer {
	if s.Kind != Directory || claim.Workspace == "" {
		return s.Made(claim)
	}
	if claim.Env != "" && claim.Env != s.Env() {
		request := s.request
		request.Env = claim.Env
		s = s.opener.Open(s.location, request)
	}
	return s.inWorkspace(claim.Workspace).Made(claim)
}

// madeAtOtherEndpoint weighs a claim of this directory whose key is not the directory's address.
func (s *Stack) madeAtOtherEndpoint(claim mark.Claim) same.Answer {
	if claim.Key == s.ShortAddress() {
		return same.CannotTell
	}
	// The endpoint may have come with --aws-profile, which holds until the environment names another profile.
	if claim.Recipe.Profile == "" || aws.EnvironmentProfile() != "" {
		return same.No
	}
	request := s.request
	request.AWSProfile = claim.Recipe.Profile
	withProfile := s.opener.Open(s.location, request)
	address, _ := withProfile.Address()
	switch claim.Key {
	case address:
		return same.Yes
	case withProfile.ShortAddress():
		return same.CannotTell
	default:
		return same.No
	}
}

// placeIfNoAddress returns what [Stack.Made] needs if the directory alone gives
// no address: its backend is partial, or is one that only Terraform reads.
func (s *Stack) placeIfNoAddress() string {
	if s.Kind != Directory || len(s.request.BackendConfig) == 0 && !s.request.ByProgram {
		return ""
	}
	alone := s.opener.Open(s.location, Request{Env: s.request.Env, Workspace: s.request.Workspace, Offline: true})
	if address, _ := alone.Address(); address != "" {
		return ""
	}
	return s.place()
}

// digestPlace returns a digest of the directory's own backend settings, or "".
func (s *Stack) digestPlace() string {
	dir, err := s.workdir()
	if err != nil {
		return ""
	}
	config, err := backend.DirConfig(dir, nil, nil)
	if err != nil {
		return ""
	}
	return config.Digest()
}
