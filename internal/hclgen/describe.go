package hclgen

import (
	"os"
	"path/filepath"
	"slices"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/private"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
	"github.com/tfctx/kubectl-tfctx/pkg/snippet"
)

// describe returns what the kubeconfig says of a context, in copies of its entries that stand alone.
func (g *generator) describe(c *contexts.Context) (snippet.Target, error) {
	alone, err := private.Extract(g.Contexts.Config, c.Name)
	if err != nil {
		return snippet.Target{}, err
	}
	if c.Entry.AuthInfo != "" && c.User == nil {
		return snippet.Target{}, problem.New("the user %q of context %q is not in the kubeconfig", c.Entry.AuthInfo, c.Name).
			Try("check that KUBECONFIG lists all its files")
	}
	t := snippet.Target{
		Context:  c.Name,
		Identity: c.Identity,
		Options:  c.Options(),
		Cluster:  alone.Clusters[c.Entry.Cluster],
		User:     alone.AuthInfos[c.Entry.AuthInfo],
		Files:    g.filesOf(c),

		SecretEnv:        c.Mark.LoginEnv,
		HasPublicWrapper: c.HasOwnWrapper(),
	}
	if c.IsForwarded() {
		t.Via = t.Cluster.Server
		t.Cluster.Server = c.Server()
	}
	if err := inlineCA(t.Cluster); err != nil {
		return snippet.Target{}, problem.New("context %q: %w", c.Name, err).Try("sync it again, or mend it with kubectl config set-cluster")
	}
	return t, nil
}

// filesOf returns the files that hold a context's entries, with ~ for the home
// directory, which the providers expand. It returns none if one cannot be read again.
func (g *generator) filesOf(c *contexts.Context) []string {
	holders := []string{c.Entry.LocationOfOrigin, c.Cluster.LocationOfOrigin}
	if c.User != nil {
		holders = append(holders, c.User.LocationOfOrigin)
	}
	var paths []string
	for i, path := range g.KubeconfigPaths {
		isRepeat := slices.Contains(g.KubeconfigPaths[:i], path)
		if isRepeat || !slices.Contains(holders, path) {
			continue
		}
		abs, err := filepath.Abs(path)
		if err != nil || !isRegularFile(abs) {
			return nil
		}
		if fromHome, err := filepath.Rel(g.Home, abs); err == nil && filepath.IsLocal(fromHome) {
			abs = filepath.Join("~", fromHome)
		}
		paths = append(paths, filepath.ToSlash(abs))
	}
	return paths
}

func isRegularFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// inlineCA leaves a cluster with its CA's certificates as data, and nothing else that their file has.
func inlineCA(c *api.Cluster) error {
	bundle := c.CertificateAuthorityData
	var err error
	if len(bundle) == 0 && c.CertificateAuthority != "" {
		bundle, err = files.ReadText(c.CertificateAuthority)
	}
	if err != nil {
		return err
	}
	c.CertificateAuthorityData, err = platform.Certificates(bundle)
	return err
}
