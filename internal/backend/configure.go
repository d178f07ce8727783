package backend

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfctx/kubectl-tfctx/internal/files"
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
	given := newSettings("")
	for _, item := range config {
		if err := given.configure(item, w.named); err != nil {
			return s, nil, err
		}
	}
	if err := given.checkSpelling(); err != nil {
		return s, nil, err
	}
	// Local state that is left from before a move to a remote backend is old. And
	// settings for another state start from the block, as they do for init.
	elsewhere := len(given.differences(record, settings{})) > 0
	if s = record; record.kind == "" || record.kind == Local && block.kind != Local || elsewhere && block.kind == record.kind {
		s = block
	}
	for _, key := range slices.Sorted(maps.Keys(s.pending)) {
		if given.text(key) == "" && len(given.below(key)) == 0 && (isPlace(key) || isIdentity(key) || key == "endpoints" || key == "assume_role") {
			return s, nil, problem.New("its backend's %s is not a literal", key).Try("run " + w.command("init") + ", or pass --backend-config " + key + "=VALUE")
		}
	}

	differing := block.differences(record, given)
	if block.kind != record.kind {
		differing = []string{"type"}
	}
	if record.kind != "" && !elsewhere && len(differing) > 0 && tfconfig.IsModule(w.dir) {
		doubt = problem.New("the backend block's %s is not what init recorded, so this state may be old and nothing is pruned by it", problem.All(differing)).
			Try("if init was given a --backend-config, pass the same; if the block has changed, run: " + w.command("init"))
	}
	maps.Copy(s.values, given.values)
	return s, doubt, nil
}

// differences returns the keys in which s names another place than other, apart from those that are overridden.
func (s settings) differences(other, overridden settings) (keys []string) {
	for _, key := range slices.Sorted(maps.Keys(s.values)) {
		if _, ok := overridden.values[key]; !ok && isPlace(key) && s.values[key].text != other.values[key].text {
			keys = append(keys, key)
		}
	}
	return keys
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
		if value, ok := tfconfig.Constant(attribute.Expr); ok {
			s.set(prefix+name, value, from)
		} else {
			s.pending[prefix+name] = true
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
	data, err := files.ReadText(path)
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
	path := files.Under(dir, item)
	if !files.Exists(path) {
		path = item
	}
	body, err := tfconfig.Parse(path)
	if err != nil {
		return problem.New("--backend-config: %w", err).Try("name a file of backend settings, or KEY=VALUE")
	}
	s.setBody("", body, origin(path))
	return nil
}
