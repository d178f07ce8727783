package kubeconfig

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/conversion"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/tools/clientcmd/api/latest"
	v1 "k8s.io/client-go/tools/clientcmd/api/v1"
)

// The top-level keys that edits touch.
const (
	clustersKey = "clusters"
	contextsKey = "contexts"
	usersKey    = "users"
	currentKey  = "current-context"
)

// section is one of a kubeconfig's three lists of named entries.
type section interface {
	key() string
	// names returns the entries' names, sorted.
	names(c *api.Config) []string
	has(c *api.Config, name string) bool
	// copy makes an entry of to, or its absence, that of from.
	copy(to, from *api.Config, name string)
	setOrigin(c *api.Config, path string)
	// originOf returns the file that an entry of c names as its own.
	originOf(c *api.Config, name string) string
	// identical is a quick test that may miss entries which mean the same.
	identical(a, b *api.Config, name string) bool
}

func sections() []section {
	return []section{
		entries[api.Cluster]{
			clustersKey,
			func(c *api.Config) map[string]*api.Cluster { return c.Clusters },
			func(e *api.Cluster) *string { return &e.LocationOfOrigin },
		},
		contextSection(),
		entries[api.AuthInfo]{
			usersKey,
			func(c *api.Config) map[string]*api.AuthInfo { return c.AuthInfos },
			func(e *api.AuthInfo) *string { return &e.LocationOfOrigin },
		},
	}
}

func contextSection() section {
	return entries[api.Context]{
		contextsKey,
		func(c *api.Config) map[string]*api.Context { return c.Contexts },
		func(e *api.Context) *string { return &e.LocationOfOrigin },
	}
}

type entries[E api.Cluster | api.Context | api.AuthInfo] struct {
	name   string
	of     func(*api.Config) map[string]*E
	origin func(*E) *string
}

func (s entries[E]) key() string { return s.name }

func (s entries[E]) names(c *api.Config) []string { return slices.Sorted(maps.Keys(s.of(c))) }

func (s entries[E]) has(c *api.Config, name string) bool { return s.of(c)[name] != nil }

func (s entries[E]) copy(to, from *api.Config, name string) {
	if e := s.of(from)[name]; e != nil {
		s.of(to)[name] = e
	} else {
		delete(s.of(to), name)
	}
}

func (s entries[E]) setOrigin(c *api.Config, path string) {
	for _, e := range s.of(c) {
		*s.origin(e) = path
	}
}

func (s entries[E]) originOf(c *api.Config, name string) string { return *s.origin(s.of(c)[name]) }

func (s entries[E]) identical(a, b *api.Config, name string) bool {
	x, y := s.of(a)[name], s.of(b)[name]
	if x == nil || y == nil || x == y {
		return x == y
	}
	moved := *y
	*s.origin(&moved) = *s.origin(x)
	return reflect.DeepEqual(x, &moved) || alike.DeepEqual(x, &moved)
}

// alike spares an entry that has been written and read back from being encoded to
// be compared. All that differs then is empty maps, and the order of its extensions' keys.
// Without [bytes.Equal], a CA would be compared by reflection, one byte at a time.
var alike = conversion.EqualitiesOrDie(equalExtensions, bytes.Equal)

func equalExtensions(a, b runtime.Unknown) bool {
	x, y := jsontext.Value(slices.Clone(a.Raw)), jsontext.Value(slices.Clone(b.Raw))
	return x.Format(jsontext.ReorderRawObjects(true)) == nil && y.Format(jsontext.ReorderRawObjects(true)) == nil && bytes.Equal(x, y)
}

// entryNode returns an entry as kubectl would write it, or nil if c lacks it.
func entryNode(s section, c *api.Config, name string) (*yaml.Node, error) {
	if !s.has(c, name) {
		return nil, nil //nolint:nilnil // an absent entry is an ordinary side of an edit
	}
	alone := api.NewConfig()
	s.copy(alone, c, name)
	var wire v1.Config
	if err := latest.Scheme.Convert(alone.DeepCopy(), &wire, nil); err != nil {
		return nil, fmt.Errorf("encode %q: %w", name, err)
	}
	latest.Scheme.Default(&wire)
	data, err := json.Marshal(wire)
	if err != nil {
		return nil, fmt.Errorf("encode %q: %w", name, err)
	}
	root, err := nodeFromJSON(data)
	if err != nil {
		return nil, fmt.Errorf("encode %q: %w", name, err)
	}
	return field(root, s.key()).Content[0], nil
}
