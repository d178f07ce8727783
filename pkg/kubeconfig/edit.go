package kubeconfig

import (
	"errors"
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/batch"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// edit changes one entry. An addition has no before, and a removal no after.
type edit struct {
	section       section
	name          string
	before, after *yaml.Node
}

// edits is all that changes in one file.
type edits struct {
	entries []edit
	// current is the new current context, or nil to leave it.
	current *string
}

func (e edits) isEmpty() bool { return len(e.entries) == 0 && e.current == nil }

// in returns the edits of one section.
func (e edits) in(key string) []edit {
	return slices.DeleteFunc(slices.Clone(e.entries), func(one edit) bool { return one.section.key() != key })
}

// diff returns the edits that turn a into b.
func diff(a, b *api.Config) (edits, error) {
	var e edits
	for _, s := range sections() {
		names := slices.Concat(s.names(a), s.names(b))
		slices.Sort(names)
		found, err := batch.Map(slices.Compact(names), func(some []string) ([]edit, error) { return diffEntries(s, a, b, some) })
		if err != nil {
			return edits{}, err
		}
		e.entries = append(e.entries, found...)
	}
	if a.CurrentContext != b.CurrentContext {
		e.current = &b.CurrentContext
	}
	return e, nil
}

func diffEntries(s section, a, b *api.Config, names []string) ([]edit, error) {
	var found []edit
	for _, name := range names {
		if s.identical(a, b, name) {
			continue
		}
		before, errBefore := entryNode(s, a, name)
		after, errAfter := entryNode(s, b, name)
		if err := errors.Join(errBefore, errAfter); err != nil {
			return nil, err
		}
		if !equalNodes(before, after) {
			found = append(found, edit{section: s, name: name, before: before, after: after})
		}
	}
	return found, nil
}

// revision is the new content of a file.
type revision struct {
	*file

	next content
}

// revise sends each difference between two merged kubeconfigs to its file.
func (files fileList) revise(before, after *api.Config) ([]revision, error) {
	all, err := diff(before, after)
	if err != nil {
		return nil, err
	}
	target := files.target()
	perFile := map[*file][]edit{}
	for _, e := range all.entries {
		home := files.homeOf(e, after)
		perFile[home] = append(perFile[home], e)
	}

	var revisions []revision
	for _, f := range files {
		e := edits{entries: perFile[f]}
		// Unsetting must reach every file that names the old context.
		if after.CurrentContext != "" && f == target || after.CurrentContext == "" && f.parsed.CurrentContext == before.CurrentContext {
			e.current = all.current
		}
		if e.isEmpty() {
			continue
		}
		r, err := f.apply(e, after)
		if err != nil {
			return nil, err
		}
		revisions = append(revisions, r)
	}
	return revisions, nil
}

// homeOf returns the file that has an entry. A new entry goes to the file that it
// names as its origin, or else to the target.
func (files fileList) homeOf(e edit, after *api.Config) *file {
	for _, f := range files {
		if e.section.has(f.parsed, e.name) {
			return f
		}
	}
	for _, f := range files {
		if f.path == e.section.originOf(after, e.name) {
			return f
		}
	}
	return files.target()
}

// apply edits a file by the gentlest method whose result clientcmd reads as
// intended: as the file was, but with the edited entries of source.
func (f *file) apply(e edits, source *api.Config) (revision, error) {
	config, err := f.config()
	if err != nil {
		return revision{}, err
	}
	want := config.DeepCopy()
	for _, one := range e.entries {
		one.section.copy(want, source, one.name)
		// An edit may give its entry another name.
		if newName := field(one.after, "name"); newName != nil {
			one.section.copy(want, source, newName.Value)
		}
	}
	if e.current != nil {
		want.CurrentContext = *e.current
	}

	text, encode := decode(f.data)
	for _, method := range []func([]byte, edits) ([]byte, error){splice, rewrite} {
		next, err := method(text, e)
		if err != nil {
			continue
		}
		if r := (revision{f, encode(next)}); means(r.next.bytes(), want) {
			return r, nil
		}
	}
	return revision{}, problem.New("kubeconfig %s is written in a way that cannot be edited safely; nothing was changed", f.path).
		Try("have kubectl write it plainly, which drops its comments: kubectl config unset preferences.colors")
}

func means(data []byte, want *api.Config) bool {
	got, err := parse(data)
	if err != nil {
		return false
	}
	rest, err := diff(got, want)
	return err == nil && rest.isEmpty()
}
