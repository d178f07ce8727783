package kubeconfig

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/client-go/tools/clientcmd/api"
)

// Rename gives a context a name that no other has, and returns the files that it
// wrote. The entry keeps its place, its comments and its unknown fields, and the
// current context follows. A context of the old name in a later file is left as
// it is. The label names the change for [Store.Undo].
func (s Store) Rename(ctx context.Context, label, from, to string) ([]string, error) {
	return s.change(ctx, label, func(files fileList) ([]revision, error) { return files.rename(from, to) })
}

func (files fileList) rename(from, to string) ([]revision, error) {
	merged, err := files.merge()
	switch {
	case err != nil:
		return nil, err
	case merged.Contexts[from] == nil:
		return nil, fmt.Errorf("there is no context %q", from)
	case merged.Contexts[to] != nil:
		return nil, fmt.Errorf("there is a context %q already", to)
	case to == "":
		return nil, errors.New("a context needs a name")
	}

	home := slices.IndexFunc(files, func(f *file) bool { return f.parsed.Contexts[from] != nil })
	renamed, err := files[home].rename(from, to)
	if err != nil {
		return nil, err
	}
	// The current context is that of the first file which has one, and that may be another file.
	chooser := slices.IndexFunc(files, func(f *file) bool { return f.parsed.CurrentContext != "" })
	if merged.CurrentContext != from || chooser == home {
		return []revision{renamed}, nil
	}
	followed, err := files[chooser].apply(edits{current: &to}, merged)
	if err != nil {
		return nil, err
	}
	return []revision{renamed, followed}, nil
}

// rename changes the name of one of the file's contexts, and its current context if it is that one.
func (f *file) rename(from, to string) (revision, error) {
	renamed := api.NewConfig()
	renamed.Contexts[to] = f.parsed.Contexts[from]
	before, err := entryNode(contextSection(), f.parsed, from)
	if err != nil {
		return revision{}, err
	}
	after, err := entryNode(contextSection(), renamed, to)
	if err != nil {
		return revision{}, err
	}
	e := edits{entries: []edit{{section: contextSection(), name: from, before: before, after: after}}}
	if f.parsed.CurrentContext == from {
		e.current = &to
	}
	return f.apply(e, renamed)
}

// revertibleRename reports whether before and after differ only in one context's name,
// and now still has that context under its new name, with the old one free.
func revertibleRename(now, before, after *api.Config) (from, to string, ok bool) {
	e, err := diff(before, after)
	if err != nil || len(e.entries) != 2 || len(e.in(contextsKey)) != 2 {
		return "", "", false
	}
	from = e.entries[0].name
	to = e.entries[1].name
	if before.Contexts[from] == nil {
		from, to = to, from
	}
	isMove := after.Contexts[from] == nil && before.Contexts[to] == nil
	if !isMove || now.Contexts[from] != nil {
		return "", "", false
	}
	original := before.Contexts[from]
	return from, to, hasSameEntries(original, after.Contexts[to]) && hasSameEntries(original, now.Contexts[to])
}

func hasSameEntries(a, b *api.Context) bool {
	return a != nil && b != nil && a.Cluster == b.Cluster && a.AuthInfo == b.AuthInfo
}
