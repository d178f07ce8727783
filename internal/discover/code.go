package discover

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/backend"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// Code returns the directory that has dir's code, and the options to evaluate it with.
func Code(dir, workspace string) (string, tfeval.Options, error) {
	o := tfeval.Options{Workspace: cmp.Or(workspace, backend.Workspace(dir))}
	if tfconfig.IsUnit(dir) {
		o.Unit = dir
	}
	code, err := backend.Code(dir)
	return code, o, err
}

// State reads all of a directory's. Unless remote is set, one that is not in a file counts as none.
func (r *Reader) State(ctx context.Context, dir string, request backend.Request, remote bool) (*tfstate.State, error) {
	s := source.Source{Name: dir}
	b, err := r.logins.Open(dir, request)
	if !remote && (err != nil || b.Type != backend.Local) {
		return nil, backend.ErrNoState
	}
	var state *tfstate.State
	if err == nil {
		s.Source.Key = b.Key(b.Selected)
		state, err = call(ctx, r, b, r.Pool, func(ctx context.Context) (*tfstate.State, error) {
			return readBackend(ctx, b, b.Selected, func(string) bool { return true })
		})
	}
	if !remote && errors.Is(err, tfstate.ErrEncrypted) {
		return nil, backend.ErrNoState
	} else if err != nil {
		fail(&s, err)
	}
	return state, s.Err
}

// findMakers notes the profile and role of the aws provider behind each EKS
// cluster. The apply may have had variables that are not here, so an answer
// is dropped if the name or the account does not fit the cluster.
func findMakers(s *source.Source) {
	isEKS := func(seen cluster.Sighting) bool { return seen.Platform == cluster.EKS && seen.Rank > cluster.Output }
	if s.Dir == "" || !slices.ContainsFunc(s.Sightings, isEKS) {
		return
	}
	code, options, err := Code(s.Dir, s.Workspace)
	if err != nil {
		return
	}
	options.Wary = true
	made := map[string]*tfeval.Resource{}
	for _, r := range tfeval.Open(code, options).Clusters() {
		made[r.Address] = r
	}
	s.CreatorLogins = map[string]mark.Login{}
	for _, seen := range s.Sightings {
		r := made[seen.Address]
		if !isEKS(seen) || r == nil || cmp.Or(r.Config.Get("name").Text(), seen.Name) != seen.Name {
			continue
		}
		profile, role := r.Provider().AWSLogin()
		o := platform.Options{AWSProfile: profile.Text(), AWSRoleARN: role.Text()}
		fits := o.AWSRoleARN == "" || strings.Contains(o.AWSRoleARN, "::"+seen.Account+":")
		if profile.IsKnown() && role.IsKnown() && !profile.Sensitive && !role.Sensitive && fits && o.Check() == nil {
			s.CreatorLogins[seen.Address] = mark.Login{AWSProfile: o.AWSProfile, AWSRoleARN: o.AWSRoleARN}
		}
	}
}
