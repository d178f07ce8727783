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
	"github.com/tfctx/kubectl-tfctx/internal/workdir"
)

// DirConfig returns the config of a directory's backend. The items are KEY=VALUE
// pairs and files, as for "terraform init -backend-config": those of one of the
// checkout's environments, and the user's own on top.
func DirConfig(dir workdir.Dir, environment, overrides []string) (Config, error) {
	block := blockConfig(dir)
	record, err := recordedConfig(dir)
	if err != nil {
		return Config{}, err
	}
	given, err := overridesOf(environment, overrides, dir.Named)
	if err != nil {
		return Config{}, err
	}

	// The record is preferred, since it says where Terraform last wrote. But a local
	// state that is left from before a move to a remote backend is old. And
	// overrides that name another state start from the block, as they do for init.
	isInitialised := record.Type != ""
	hasLeftLocal := record.Type == Local && block.Type != Local
	namesOtherState := len(given.differences(record, Config{})) > 0
	goesByBlock := !isInitialised || hasLeftLocal || namesOtherState && block.Type == record.Type
	c := record
	if goesByBlock {
		c = block
	}
	if goesByBlock || c.Type == Local {
		if err := checkBlockIsWhole(dir, c.Type); err != nil {
			return Config{}, err
		}
	}
	if err := c.checkPending(given, dir); err != nil {
		return Config{}, err
	}
	if isInitialised && !namesOtherState {
		c.doubt = doubtAbout(record, block, given, dir)
	}
	maps.Copy(c.values, given.values)
	maps.Copy(c.files, given.files)
	c.dir = dir.Path
	return c, nil
}

// checkBlockIsWhole refuses code that may name another state than could be read from it.
func checkBlockIsWhole(dir workdir.Dir, backendType string) error {
	if backendType == Local {
		if path := tfconfig.UnparsedBackendFile(dir.Path); path != "" {
			return problem.New("%s is too large to parse, and may name its backend", path).
				Try("name the state file, or run: " + workdir.PipedSync("state pull"))
		}
	}
	if fault := tfconfig.BackendFault(dir.Path); fault != nil {
		return problem.New("its backend is not known: %w", fault).Try("mend the file, or name the state itself")
	}
	return nil
}

// overridesOf reads the -backend-config items that a checkout gives, and then those that the user does.
func overridesOf(ofCheckout, ofUser []string, dir string) (Config, error) {
	given := newConfig("")
	for _, item := range ofCheckout {
		if err := given.override(item, dir); err != nil {
			return Config{}, err
		}
	}
	for key, value := range given.values {
		if value.from == fromUser {
			given.values[key] = setting{text: value.text, from: fromCheckout}
		}
	}

	own := newConfig("")
	for _, item := range ofUser {
		if err := own.override(item, dir); err != nil {
			return Config{}, err
		}
	}
	maps.Copy(given.values, own.values)
	maps.Copy(given.files, own.files)
	return given, own.checkSpelling()
}

// checkPending refuses a setting that matters, would have to be evaluated, and is not given.
func (c Config) checkPending(given Config, dir workdir.Dir) error {
	for _, key := range slices.Sorted(maps.Keys(c.pending)) {
		isGiven := given.text(key) != "" || len(given.below(key)) > 0
		matters := isPlace(key) || isIdentity(key) || key == "endpoints" || key == "assume_role"
		if matters && !isGiven {
			return problem.New("its backend's %s is not a literal", key).Try("run " + dir.Command("init") + ", or pass --backend-config " + key + "=VALUE")
		}
	}
	return nil
}

// doubtAbout returns an error if the code has moved on since init made its record.
func doubtAbout(record, block, given Config, dir workdir.Dir) error {
	differing := block.differences(record, given)
	if block.Type != record.Type {
		differing = []string{"type"}
	}
	if len(differing) == 0 || !tfconfig.IsModule(files.Disk{}, dir.Path) {
		return nil
	}
	return problem.New("the backend block's %s is not what init recorded, so this state may be old and nothing is pruned by it", problem.All(differing)).
		Try("if init was given a --backend-config, pass the same; if the block has changed, run: " + dir.Command("init"))
}

// differences returns the keys in which c names another place than other, apart from those that are overridden.
func (c Config) differences(other, overridden Config) (keys []string) {
	for _, key := range slices.Sorted(maps.Keys(c.values)) {
		if _, ok := overridden.values[key]; !ok && isPlace(key) && c.values[key].text != other.values[key].text {
			keys = append(keys, key)
		}
	}
	return keys
}

// blockConfig returns that of the last backend block, as override files come last.
func blockConfig(dir workdir.Dir) Config {
	blocks := tfconfig.BackendBlocks(dir.Path)
	if len(blocks) == 0 {
		return newConfig(Local)
	}
	block := blocks[len(blocks)-1]
	// A cloud block has no label.
	c := newConfig(block.Type)
	if len(block.Labels) > 0 {
		c.Type = block.Labels[0]
	}
	c.setBody("", block.Body, fromCheckout)
	return c
}

func (c Config) setBody(prefix string, body hcl.Body, from origin) {
	attributes, _ := body.JustAttributes() // it complains of nested blocks, and returns the rest
	for name, attribute := range attributes {
		if value, ok := tfconfig.Constant(attribute.Expr); ok {
			c.set(prefix+name, value, from)
		} else {
			c.pending[prefix+name] = true
		}
	}
	if native, ok := body.(*hclsyntax.Body); ok {
		for _, block := range native.Blocks {
			c.setBody(prefix+block.Type+".", block.Body, from)
		}
	}
}

// recordedConfig returns the one that init has recorded. It has no type if there is none.
func recordedConfig(dir workdir.Dir) (Config, error) {
	path := dir.BackendRecord()
	data, err := files.ReadText(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(bytes.TrimSpace(data)) == 0 {
		return Config{}, nil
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
		return Config{}, problem.New("its backend record, %s, cannot be read", path).Run("%s", dir.Command("init -reconfigure"))
	}
	if record.StateStore.Type != "" {
		return newConfig(record.StateStore.Type), nil
	}
	c := newConfig(record.Backend.Type)
	c.files[path] = true
	if config := record.Backend.Config.Value; config != cty.NilVal {
		c.set("", withoutTypes(config), fromCheckout)
	}
	return c, nil
}

// withoutTypes unwraps the settings that may be of any type, such as a cloud block's tags.
// Terraform records each as {"value": ..., "type": ...}, where OpenTofu has the value alone.
func withoutTypes(v cty.Value) cty.Value {
	if v.IsNull() || !v.Type().IsObjectType() {
		return v
	}
	attributes := v.AsValueMap()
	value, hasValue := attributes["value"]
	valueType, hasType := attributes["type"]
	// The type of a list or a map is itself a list. A tag that is called "type" is a string.
	if len(attributes) == 2 && hasValue && hasType && valueType.Type().IsTupleType() {
		return value
	}
	for name, attribute := range attributes {
		attributes[name] = withoutTypes(attribute)
	}
	return cty.ObjectVal(attributes)
}

// override applies one --backend-config. A file is looked for in dir, as Terraform would, and then here.
func (c Config) override(item, dir string) error {
	if key, text, isPair := strings.Cut(item, "="); isPair {
		value := cty.StringVal(text)
		if strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[") {
			expr, diagnostics := hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos)
			if parsed, failed := expr.Value(nil); !diagnostics.HasErrors() && !failed.HasErrors() && key != "credentials" {
				value = parsed
			}
		}
		c.set(strings.TrimSpace(key), value, fromUser)
		return nil
	}
	path := files.Under(dir, item)
	if !files.Exists(path) {
		path = item
	}
	// What follows a mistyped key may be a secret. A single letter is a drive on Windows.
	if end := strings.IndexAny(item, ": "); end > 1 && !strings.ContainsAny(item[:end], `/\`) && !files.Exists(path) {
		return problem.New("--backend-config: what starts with %q is neither a file nor KEY=VALUE", item[:end]).Try("put = between a key and its value")
	}
	body, err := tfconfig.Parse(files.Disk{}, path)
	if err != nil {
		return problem.New("--backend-config: %w", err).Try("name a file of backend settings, or KEY=VALUE")
	}
	c.setBody("", body, origin(path))
	c.files[path] = true
	return nil
}
