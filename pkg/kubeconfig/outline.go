package kubeconfig

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/clientcmd/api"
)

// Outline is the names in a kubeconfig, for commands that must feel instant.
// Files in ordinary block style are indexed by their lines and not parsed, so
// a fault inside a value, such as bad base64, goes unnoticed.
type Outline struct {
	// Current is the current context, which may not exist.
	Current string

	files fileList
	// homes has the file that defines each context.
	homes   map[string]*file
	indexes map[*file]*index
}

// Summary is what can be said of a context without parsing its file.
type Summary struct {
	Cluster, Namespace string
	// Labels has the string fields at the top of the extension asked for.
	Labels map[string]string
	// Keys has the names of all the fields there, sorted.
	Keys []string
}

// Outline reads the names of the contexts.
func (s Store) Outline() (*Outline, error) {
	files, err := s.read(context.Background())
	if err != nil {
		return nil, err
	}
	return files.outline()
}

func (files fileList) outline() (*Outline, error) {
	o := &Outline{files: files, homes: map[string]*file{}, indexes: map[*file]*index{}}
	for _, f := range slices.Backward(files) {
		var current string
		var names []string
		if x := f.indexWithContexts(); x != nil {
			o.indexes[f] = x
			current = x.current
			names = slices.Collect(maps.Keys(x.lists[contextsKey].byName))
		} else {
			config, err := f.config()
			if err != nil {
				return nil, err
			}
			current = config.CurrentContext
			names = slices.Collect(maps.Keys(config.Contexts))
		}
		for _, name := range names {
			o.homes[name] = f
		}
		if current != "" {
			o.Current = current
		}
	}
	return o, nil
}

// Load is [Store.Load] for the files as they were when the outline was read.
// The outline shares the entries, so the caller must not change them.
func (o *Outline) Load() (*api.Config, error) { return o.files.merge() }

// Names returns the contexts' names, sorted.
func (o *Outline) Names() []string { return slices.Sorted(maps.Keys(o.homes)) }

// Has reports whether there is a context of this name.
func (o *Outline) Has(name string) bool { return o.homes[name] != nil }

// Summary describes a context, with the labels of one of its extensions.
func (o *Outline) Summary(name, extension string) Summary {
	f := o.homes[name]
	if f == nil {
		return Summary{}
	}
	if x := o.indexes[f]; x != nil {
		if summary, ok := x.summary(name, extension); ok {
			return summary
		}
	}
	config, err := f.config()
	if err != nil {
		return Summary{}
	}
	c := config.Contexts[name]
	s := Summary{Cluster: c.Cluster, Namespace: c.Namespace}
	s.Labels, s.Keys = fieldsOf(c.Extensions[extension])
	return s
}

func fieldsOf(extension runtime.Object) (labels map[string]string, keys []string) {
	var fields map[string]json.RawMessage
	if raw, ok := extension.(*runtime.Unknown); !ok || json.Unmarshal(raw.Raw, &fields) != nil {
		return nil, nil
	}
	labels = map[string]string{}
	for key, value := range fields {
		var text string
		if json.Unmarshal(value, &text) == nil && text != "" {
			labels[key] = text
		}
	}
	return labels, slices.Sorted(maps.Keys(fields))
}

// summary reads one context's lines again. It gives up on flow style.
func (x *index) summary(name, extension string) (Summary, bool) {
	const fieldDepth, itemDepth, labelDepth = entryDepth + 1, entryDepth + 3, entryDepth + 4
	contexts := x.lists[contextsKey]
	e := contexts.entries[contexts.byName[name]]
	l := &lexer{text: x.text[:e.end], at: e.start, stack: []collection{{}}}

	var s Summary
	var path [labelDepth + 1]string
	var item string
	// fields has those of the extension that is being read, and wanted those of the one asked for.
	var fields, wanted map[string]string
	for t, ok := l.next(); ok; t, ok = l.next() {
		if t.depth > labelDepth {
			continue
		}
		path[t.depth] = string(t.key)
		value := ""
		if t.value.start < t.value.end {
			if first := x.text[t.value.start]; t.depth < labelDepth && (first == '{' || first == '[') {
				return Summary{}, false
			}
			value, _ = stringOf(x.text, *t)
		}
		key, inExtensions := path[t.depth], path[fieldDepth] == "extensions"
		switch {
		case path[entryDepth] != "context":
		case t.depth == fieldDepth && key == "cluster":
			s.Cluster = value
		case t.depth == fieldDepth && key == "namespace":
			s.Namespace = value
		case t.depth == itemDepth && inExtensions:
			if t.dash >= 0 {
				item = ""
				fields = map[string]string{}
			}
			if key == "name" {
				item = value
			}
			if item == extension {
				wanted = fields
			}
		case t.depth == labelDepth && inExtensions && path[itemDepth] == "extension" && key != "" && fields != nil:
			fields[key] = value
		}
	}
	s.Keys = slices.Sorted(maps.Keys(wanted))
	s.Labels = wanted
	maps.DeleteFunc(s.Labels, func(_, value string) bool { return value == "" })
	return s, true
}

// Switch makes current the context that choose picks. In an ordinary file it
// changes one line. As with [Store.Update], choose may be called again.
func (s Store) Switch(ctx context.Context, choose func(*Outline) (string, error)) error {
	return s.transact(ctx, func(files fileList) ([]revision, error) {
		o, err := files.outline()
		if err != nil {
			return nil, err
		}
		name, err := choose(o)
		switch {
		case err != nil:
			return nil, err
		case !o.Has(name):
			return nil, fmt.Errorf("there is no context %q", name)
		case name == o.Current:
			return nil, nil
		}
		f, e := files.target(), edits{current: &name}
		if x := o.indexes[f]; x != nil {
			_, encode := decode(f.data)
			pieces, err := x.splice(e)
			return []revision{{f, encode(pieces...)}}, err
		}
		r, err := f.apply(e, nil)
		return []revision{r}, err
	}, commit)
}
