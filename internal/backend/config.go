package backend

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// origin says who supplied a setting: the user, the checkout, or a file by its path.
type origin string

const (
	fromUser     origin = "user"
	fromCheckout origin = "checkout"
)

// setting may be a secret, so it is quoted in a message only when its key shows that it is none.
type setting struct {
	text string
	from origin
}

// Config is a backend's type and settings. Each setting keeps its origin, on
// which it depends where the user's credentials may be sent.
type Config struct {
	// Type is Terraform's name for the backend, such as "s3".
	Type string

	// values joins nested keys by dots, as in "endpoints.s3".
	values map[string]setting
	// pending has the keys whose expressions would have to be evaluated.
	pending map[string]bool
	// dir is where relative paths start.
	dir string
	// doubt is as in [Backend].
	doubt error
	// isRemembered is set for the address that a mark has, which stays the key of its state.
	isRemembered bool
	// isEvaluated is set if the values may hold variables, and the outputs of other states.
	isEvaluated bool
	// files is the set of those, beside the code, that settings were read from.
	files map[string]bool
}

// Files returns init's record and the -backend-config files, as far as the settings are from those.
func (c Config) Files() []string { return slices.Sorted(maps.Keys(c.files)) }

func newConfig(backendType string) Config {
	return Config{Type: backendType, values: map[string]setting{}, pending: map[string]bool{}, files: map[string]bool{}}
}

// set flattens a value. What is null is left unset, and what is not known is pending.
func (c Config) set(key string, v cty.Value, from origin) {
	switch {
	case !v.IsKnown():
		c.pending[key] = true
	case v.IsNull():
	case tfconfig.IsHuge(v):
	case v.Type().IsPrimitiveType():
		if text, err := convert.Convert(v, cty.String); err == nil {
			c.values[key] = setting{text.AsString(), from}
		}
	case v.CanIterateElements():
		i := 0
		for name, item := range v.Elements() {
			switch {
			case v.Type().IsObjectType() || v.Type().IsMapType():
				c.set(strings.TrimPrefix(key+"."+name.AsString(), "."), item, from)
			case item.Type().IsObjectType(): // a block, which older records hold in a list
				c.set(key, item, from)
			default:
				c.set(key+"."+strconv.Itoa(i), item, from)
			}
			i++
		}
	}
}

// get returns the first that is set of some names: keys, or in upper case variables.
func (c Config) get(names ...string) setting {
	for _, name := range names {
		found := c.values[name]
		if name == strings.ToUpper(name) {
			found = setting{os.Getenv(name), fromUser}
		}
		if found.text != "" {
			return found
		}
	}
	return setting{}
}

func (c Config) text(names ...string) string { return c.get(names...).text }

func (c Config) isOn(names ...string) bool {
	on, _ := strconv.ParseBool(c.text(names...))
	return on
}

// below returns the keys under one, without it, in order.
func (c Config) below(key string) (keys []string) {
	for _, full := range slices.Sorted(maps.Keys(c.values)) {
		if rest, ok := strings.CutPrefix(full, key+"."); ok {
			keys = append(keys, rest)
		}
	}
	return keys
}

// list returns the items of a list, or a single value as one.
func (c Config) list(key string) (items []setting) {
	if single := c.get(key); single.text != "" {
		return []setting{single}
	}
	for _, index := range c.below(key) {
		items = append(items, c.values[key+"."+index])
	}
	return items
}

// path resolves a file's name as the backends do.
func (c Config) path(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(home(), rest)
	}
	if name == "" {
		return ""
	}
	return files.Under(c.dir, name)
}

// home is never a relative path, which would make the checkout's files the user's.
func home() string {
	if dir, _ := os.UserHomeDir(); filepath.IsAbs(dir) {
		return dir
	}
	return os.DevNull
}

// need takes pairs of a key and its value, and names the keys that have none.
func (c Config) need(pairs ...string) error {
	var missing []string
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] == "" {
			missing = append(missing, pairs[i])
		}
	}
	if len(missing) == 0 {
		return nil
	}
	return problem.New("its %s backend lacks %s", c.Type, problem.All(missing)).
		Try("pass what init is given: --backend-config FILE, or --backend-config " + missing[0] + "=VALUE")
}
