package backend

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/workdir"
)

// Evaluated is a backend whose settings have been worked out from code: that of a
// Terragrunt unit, or the one that a terraform_remote_state block names.
type Evaluated struct {
	Type string
	// Layers are objects of settings, from the weakest to the strongest. They may have unknown values.
	Layers []cty.Value
	// Reasons says why a setting is unknown, by its name.
	Reasons map[string]string
	// HasPrivateParts is set if any setting holds something of the user's.
	HasPrivateParts bool

	// Arguments are the -backend-config items that the checkout gives, and Overrides those that the user does.
	Arguments, Overrides []string
	// Dir is where Terraform runs. Its record supplies what only a command can tell.
	Dir workdir.Dir
	// Role is assumed before the backend is opened, as Terragrunt's iam_role is.
	Role string
}

// ErrUnknownAddress is wrapped by the error about a backend whose address cannot be worked out.
var ErrUnknownAddress = errors.New("is not known")

// Config returns the backend's config.
func (e Evaluated) Config() (Config, error) {
	c := newConfig(e.Type)
	c.dir = e.Dir.Path
	c.isEvaluated = e.HasPrivateParts
	for _, layer := range e.Layers {
		c.layOver(layer)
	}
	given, err := overridesOf(e.Arguments, e.Overrides, e.Dir.Named)
	if err != nil {
		return Config{}, err
	}
	maps.Copy(c.files, given.files)
	for key, value := range given.values {
		c.values[key] = value
		delete(c.pending, key)
	}
	if e.Dir.IsUnit {
		c.fillFromRecord(e.Dir)
	}
	for _, key := range slices.Sorted(maps.Keys(c.pending)) {
		if isPlace(key) || key == "endpoints" || key == "workspaces" {
			name, _, _ := strings.Cut(key, ".")
			err := problem.New("its backend's %s %w: %s", key, ErrUnknownAddress, cmp.Or(e.Reasons[name], "it cannot be evaluated"))
			return Config{}, err.Try("run " + e.Dir.Command("init") + ", or pass --backend-config " + key + "=VALUE")
		}
	}
	// A backend's own credentials beat those that Terragrunt puts in the environment.
	if e.Role != "" && c.Type == "s3" && c.text("profile", "access_key") == "" {
		c.values[firstRoleKey] = setting{text: e.Role, from: fromCheckout}
	}
	return c, nil
}

// firstRoleKey holds [Evaluated.Role]. No backend has a key of this name.
const firstRoleKey = "iam_role"

func (c Config) layOver(settings cty.Value) {
	for name := range settings.AsValueMap() {
		delete(c.pending, name)
	}
	c.set("", settings, fromCheckout)
}

// fillFromRecord takes the settings that are not known from what init has recorded,
// if that is of the same state in all that is known.
func (c Config) fillFromRecord(dir workdir.Dir) {
	if len(c.pending) == 0 {
		return
	}
	record, err := recordedConfig(dir)
	if err != nil || record.Type != c.Type || len(c.differences(record, Config{})) > 0 {
		return
	}
	for key := range c.pending {
		for recorded, value := range record.values {
			if recorded == key || strings.HasPrefix(recorded, key+".") {
				c.values[recorded] = value
				delete(c.pending, key)
			}
		}
	}
}

// NeedsWorkdir reports whether the state is a file whose path starts where Terraform runs.
func (c Config) NeedsWorkdir() bool { return c.Type == Local && !filepath.IsAbs(c.text("path")) }
