// Package target gathers what is known of a context's cluster: from its mark or
// the vendor's naming, from the kubeconfig's files, and from a Terraform directory.
package target

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/private"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
	"github.com/tfctx/kubectl-tfctx/pkg/snippet"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// Finder describes the contexts of one kubeconfig, for code in one directory.
type Finder struct {
	config    *api.Config
	stack     *stack.Stack
	paths     []string
	dir, home string
	// local is the scan of the directory's state. It has failed if that is remote.
	local func() cluster.Scan
	// code is the directory's own, and state all of its local state, or nil.
	code  func() *tfconfig.Module
	state func() *tfstate.State
}

// NewFinder takes a merged kubeconfig and the paths that it was read from.
func NewFinder(ctx context.Context, config *api.Config, paths []string, s *stack.Stack, home string) Finder {
	return Finder{
		config: config, paths: paths, stack: s, dir: s.Dir, home: home,
		local: sync.OnceValue(func() cluster.Scan {
			scan, _ := s.Scan(ctx)
			return scan
		}),
		code: func() *tfconfig.Module {
			code, _ := s.Code()
			return code.Root
		},
		state: sync.OnceValue(func() *tfstate.State {
			state, _ := s.State(ctx)
			return state
		}),
	}
}

// Find describes a context. doubts are for the user to know of; those about the
// cluster's address are given only if that will be used.
func (f Finder) Find(name string, usesAddress bool) (t snippet.Target, doubts []error, err error) {
	one, err := private.Extract(f.config, name)
	if err != nil {
		return t, nil, err
	}
	entry := one.Contexts[name]
	t = snippet.Target{Context: name, Cluster: one.Clusters[entry.Cluster], User: one.AuthInfos[entry.AuthInfo]}
	if entry.AuthInfo != "" && t.User == nil {
		return t, nil, problem.New("the user %q of context %q is not in the kubeconfig", entry.AuthInfo, name).Try("check that KUBECONFIG lists all its files")
	}
	t.Files = f.files(t, entry)
	if err := inlineCA(t.Cluster); err != nil {
		return t, nil, problem.New("context %q: %w", name, err).Try("sync it again, or mend it with kubectl config set-cluster")
	}

	m, status := mark.Read(entry.Extensions)
	if status == mark.Ours {
		t.Identity, t.Options = m.Identity(), m.Options()
		if m.Stale() {
			doubts = append(doubts, problem.New("context %q is stale: its cluster is no longer in its source", name).Run("kubectl tfctx sync --all --prune"))
		}
	} else {
		known := platform.Identify(one, name)
		t.Identity, t.Options = known.Identity, known.Options
	}

	var proven bool
	if t.Address, proven = f.address(t, m); usesAddress && t.Address != "" && !proven {
		doubts = append(doubts, problem.New("context %q came through a pipe; %s is taken to be its cluster because the address is the same", name, t.Address).
			Try("check that this is the directory whose state you synced"))
	}
	if usesAddress && t.Address != "" {
		t.References = f.references(t)
	}
	if t.OwnerAddress = t.Address; m.Terraform().Rank == mark.Rank(cluster.Managed) && (t.Address == "" || strings.HasPrefix(t.Address, "data.")) {
		t.OwnerAddress = m.Terraform().Address
	}
	return t, doubts, nil
}

// references finds a module's outputs for the cluster, or the attributes of a type that is not one of the clouds'.
func (f Finder) references(t snippet.Target) snippet.References {
	root, err := f.stack.Evaluate(f.state())
	if err != nil {
		return snippet.References{}
	}
	for _, r := range root.Clusters() {
		if r.Address != t.Address || r.Module.Parent == nil && t.ID() != "" {
			continue
		}
		if references, ok := r.References(t.Cluster.Server); ok {
			if t.Options.Admin { // those that are found are the user's
				references.Certificate, references.Key = "", ""
			}
			return references
		}
	}
	return snippet.References{}
}

// files returns those that hold the context's entries, with ~ for the home
// directory, which the providers expand.
func (f Finder) files(t snippet.Target, entry *api.Context) []string {
	holders := []string{entry.LocationOfOrigin, t.Cluster.LocationOfOrigin}
	if t.User != nil {
		holders = append(holders, t.User.LocationOfOrigin)
	}
	var files []string
	for i, path := range f.paths {
		if !slices.Contains(holders, path) || slices.Contains(f.paths[:i], path) {
			continue
		}
		abs, err := filepath.Abs(path)
		if info, statErr := os.Stat(path); err != nil || statErr != nil || !info.Mode().IsRegular() {
			return nil
		}
		if rest, err := filepath.Rel(f.home, abs); err == nil && filepath.IsLocal(rest) {
			abs = filepath.Join("~", rest)
		}
		files = append(files, filepath.ToSlash(abs))
	}
	return files
}

// inlineCA leaves the cluster with its certificates as data, and nothing else there.
func inlineCA(c *api.Cluster) (err error) {
	if len(c.CertificateAuthorityData) == 0 && c.CertificateAuthority != "" {
		if c.CertificateAuthorityData, err = os.ReadFile(c.CertificateAuthority); err != nil {
			return err
		}
	}
	c.CertificateAuthorityData, err = platform.Certificates(c.CertificateAuthorityData)
	return err
}

// address returns where the directory's code has the cluster, for choice in the
// root. It is proven by the directory's state or, if that is out of reach, by
// the mark; piped state does not say which directory it was of.
func (f Finder) address(t snippet.Target, m mark.Mark) (address string, proven bool) {
	var candidates []string
	fingerprint := cluster.NewFingerprint(t.Cluster.Server, t.Cluster.CertificateAuthorityData)
	local := f.local()
	for _, s := range slices.SortedFunc(slices.Values(local.Sightings), cluster.Compare) {
		if s.Rank > cluster.Output && (s.ID() != "" && s.ID() == t.ID() || slices.Contains(s.Fingerprints(), fingerprint)) {
			candidates = append(candidates, s.Address)
		}
	}
	unproven := map[string]bool{}
	for _, claim := range m.Claims {
		if local.Status == cluster.Failed && claim.Rank > mark.Rank(cluster.Output) && (claim.From(f.dir) || source.IsPipe(claim.Key)) {
			candidates, unproven[claim.Address] = append(candidates, claim.Address), !claim.From(f.dir)
		}
	}
	candidates = slices.DeleteFunc(candidates, func(address string) bool { return !f.code().Declares(address) })
	if len(candidates) == 0 {
		return "", false
	}
	address = candidates[max(slices.IndexFunc(candidates, func(a string) bool { return !strings.HasPrefix(a, "module.") }), 0)]
	return address, !unproven[address]
}
