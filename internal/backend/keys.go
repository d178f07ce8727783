package backend

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agext/levenshtein"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/workdir"
)

func placeKeys() []string {
	return []string{
		"path", "workspace_dir", "bucket", "key", "prefix", "workspace_key_prefix", "storage_account_name", "container_name",
		"address", "hostname", "organization", "endpoint", "endpoints.s3", "storage_custom_endpoint",
		"workspaces.name", "workspaces.prefix", "workspaces.project",
	}
}

func identityKeys() []string {
	return []string{
		"region", "profile", firstRoleKey, "role_arn", "assume_role.role_arn", "assume_role.session_name",
		"resource_group_name", "subscription_id", "tenant_id", "use_azuread_auth", "impersonate_service_account",
	}
}

// isPlace reports whether a key says where a state is.
func isPlace(key string) bool { return slices.Contains(placeKeys(), key) }

// isIdentity reports whether a key says as whom it is read, and is no secret.
func isIdentity(key string) bool { return slices.Contains(identityKeys(), key) }

// checkPlace refuses a setting that would put a query into a source's key.
func (c Config) checkPlace() error {
	for _, key := range slices.Sorted(maps.Keys(c.values)) {
		isInKey := key == objectKey || isPlace(key) && key != "address"
		if isInKey && strings.Contains(c.values[key].text, "?") {
			return problem.New("its backend's %s has a ?, and so could pass for another source", key).Try("pipe it in: " + workdir.PipedSync("state pull"))
		}
	}
	return nil
}

// identitySettings returns those that say as whom the state is read, as KEY=VALUE.
func (c Config) identitySettings() []string {
	var pairs []string
	for key, value := range c.values {
		if isIdentity(key) {
			pairs = append(pairs, key+"="+value.text)
		}
	}
	slices.Sort(pairs)
	return pairs
}

// checkSpelling refuses a near miss of a key that matters, which would have
// another state read without a word. Backends have many other keys.
func (c Config) checkSpelling() error {
	known := slices.Concat(placeKeys(), identityKeys())
	for _, key := range slices.Sorted(maps.Keys(c.values)) {
		for _, meant := range known {
			if !slices.Contains(known, key) && !strings.HasPrefix(key, "endpoints.") && levenshtein.Distance(key, meant, nil) <= 2 {
				return problem.New("--backend-config: %q is no key of a backend", key).Try("did you mean " + meant + "?")
			}
		}
	}
	return nil
}

// PublicOverrides returns those of some --backend-config items that are known to hold no
// secret, and the files among them by paths that serve from anywhere.
func PublicOverrides(overrides []string, dir string) (items []string) {
	others := []string{"endpoints.sts", "use_path_style", "force_path_style", "environment"}
	for _, item := range overrides {
		if !strings.Contains(item, "=") {
			if dir == "" || !files.Exists(files.Under(dir, item)) {
				item, _ = filepath.Abs(item)
			}
			items = append(items, item)
			continue
		}
		c := newConfig("")
		_ = c.override(item, dir) // a pair cannot fail
		for _, key := range slices.Sorted(maps.Keys(c.values)) {
			// A URL may have a password or a token in it.
			if text := c.values[key].text; isIdentity(key) || (isPlace(key) || slices.Contains(others, key)) && !strings.ContainsAny(text, "@?") {
				items = append(items, key+"="+text)
			}
		}
	}
	return items
}

// Digest stands for a backend's type and settings, apart from its credentials, which rotate.
func (c Config) Digest() string {
	digest := sha256.New()
	fmt.Fprintf(digest, "%q", c.Type)
	for _, key := range slices.Sorted(maps.Keys(c.values)) {
		isInKey := func(word string) bool { return strings.Contains(key, word) }
		if !slices.ContainsFunc([]string{"access_key", "password", "secret", "token"}, isInKey) {
			fmt.Fprintf(digest, "%q%q", key, c.values[key].text)
		}
	}
	return fmt.Sprintf("sha256:%.6x", digest.Sum(nil))
}
