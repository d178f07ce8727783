package backend

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// settings prefers the record that init left, which is where Terraform last
// wrote. doubt says that the code has moved on since.
func (w workdir) settings(config []string) (s settings, doubt, err error) {
	block := w.block()
	record, err := w.record()
	if err != nil {
		return s, nil, err
	}
	// Local state that is left from before a move to a remote backend is old.
	if s = record; record.kind == "" || record.kind == Local && block.kind != Local {
		s = block
	}
	given := newSettings(s.kind)
	for _, item := range config {
		if err := given.configure(item, w.named); err != nil {
			return s, nil, err
		}
	}

	var differing []string
	for _, key := range slices.Sorted(maps.Keys(block.values)) {
		if _, overridden := given.values[key]; !overridden && isPlace(key) && block.values[key].text != record.values[key].text {
			differing = append(differing, key)
		}
	}
	if block.kind != record.kind {
		differing = []string{"type"}
	}
	if record.kind != "" && len(differing) > 0 && tfconfig.IsModule(w.dir) {
		doubt = problem.New("the backend's %s changed since init, so this state may be old and nothing is pruned by it", problem.All(differing)).
			Try("run " + w.command("init") + "; or pass the --backend-config that init was given")
	}
	maps.Copy(s.values, given.values)
	return s, doubt, nil
}

// block returns the last backend block, as override files come last.
func (w workdir) block() settings {
	s := newSettings(Local)
	for _, block := range tfconfig.BackendBlocks(w.dir) {
		s = newSettings(append(block.Labels, block.Type)[0])
		s.setBody("", block.Body, fromCheckout)
	}
	return s
}

func (s settings) setBody(prefix string, body hcl.Body, from origin) {
	attributes, _ := body.JustAttributes() // it complains of nested blocks, and returns the rest
	for name, attribute := range attributes {
		if value, diagnostics := attribute.Expr.Value(nil); !diagnostics.HasErrors() {
			s.set(prefix+name, value, from)
		}
	}
	if native, ok := body.(*hclsyntax.Body); ok {
		for _, block := range native.Blocks {
			s.setBody(prefix+block.Type+".", block.Body, from)
		}
	}
}

// record has no kind if init has left none.
func (w workdir) record() (settings, error) {
	path := w.data(stateFile)
	data, err := tfconfig.ReadText(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(bytes.TrimSpace(data)) == 0 {
		return settings{}, nil
	}
	var record struct {
		Backend struct {
			Type   string
			Config ctyjson.SimpleJSONValue
		}
		StateStore struct{ Type string } `json:"state_store"`
	}
	// The decoder's message is withheld: it can quote the record.
	if err != nil || json.Unmarshal(data, &record) != nil {
		return settings{}, problem.New("its backend record, %s, cannot be read", path).Run("%s", w.command("init -reconfigure"))
	}
	if record.StateStore.Type != "" {
		return newSettings(record.StateStore.Type), nil
	}
	s := newSettings(record.Backend.Type)
	if config := record.Backend.Config.Value; config != cty.NilVal {
		s.set("", config, fromCheckout)
	}
	return s, nil
}

// configure applies one --backend-config. A file is looked for in dir, as Terraform would, and then here.
func (s settings) configure(item, dir string) error {
	if key, text, isPair := strings.Cut(item, "="); isPair {
		value := cty.StringVal(text)
		if strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[") {
			expr, diagnostics := hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos)
			if parsed, failed := expr.Value(nil); !diagnostics.HasErrors() && !failed.HasErrors() && key != "credentials" {
				value = parsed
			}
		}
		s.set(strings.TrimSpace(key), value, fromUser)
		return nil
	}
	path := under(dir, item)
	if !exists(path) {
		path = item
	}
	body, err := tfconfig.Parse(path)
	if err != nil {
		return problem.New("--backend-config: %w", err).Try("name a file of backend settings, or KEY=VALUE")
	}
	s.setBody("", body, origin(path))
	return nil
}

// isPlace reports whether a key says where a state is.
func isPlace(key string) bool {
	return strings.HasPrefix(key, "workspaces.") && !strings.HasPrefix(key, "workspaces.tags") || slices.Contains([]string{
		"path", "workspace_dir", "bucket", "key", "prefix", "workspace_key_prefix", "storage_account_name", "container_name",
		"address", "hostname", "organization", "endpoint", "endpoints.s3", "storage_custom_endpoint",
	}, key)
}

// Public returns those of a request's settings that are known to hold no
// secret, and its files by paths that serve from anywhere.
func (r Request) Public(dir string) (items []string) {
	harmless := []string{
		"region", "profile", "role_arn", "assume_role.role_arn", "assume_role.session_name", "endpoints.sts", "use_path_style", "force_path_style",
		"resource_group_name", "subscription_id", "tenant_id", "environment", "use_azuread_auth", "impersonate_service_account",
	}
	for _, item := range r.Config {
		if !strings.Contains(item, "=") {
			if !exists(under(dir, item)) {
				item, _ = filepath.Abs(item)
			}
			items = append(items, item)
			continue
		}
		s := newSettings("")
		_ = s.configure(item, dir) // a pair cannot fail
		for _, key := range slices.Sorted(maps.Keys(s.values)) {
			u, err := url.Parse(s.values[key].text)
			if (isPlace(key) || slices.Contains(harmless, key)) && err == nil && u.User == nil && u.RawQuery == "" {
				items = append(items, key+"="+s.values[key].text)
			}
		}
	}
	return items
}
