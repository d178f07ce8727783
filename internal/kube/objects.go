package kube

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
)

// Kind is a type of object. Name is compared without case.
type Kind struct{ APIVersion, Name string }

// HelmRelease is the kind of a release, which is known by the metadata of its Secrets.
func HelmRelease() Kind { return Kind{Name: "helm release"} }

// Ref names an object.
type Ref struct {
	Kind            Kind
	Namespace, Name string
}

// Found is the answer about one. A release has no UID.
type Found struct {
	Exists bool
	UID    string
	Err    error
}

type metadata struct {
	Name, Namespace, UID string
	Labels               map[string]string
}

func (c *Client) list(ctx context.Context, path string, query url.Values) (all []metadata, err error) {
	query.Set("limit", "2000")
	for {
		page, err := ask[struct {
			Items    []struct{ Metadata metadata }
			Metadata struct{ Continue string }
		}](ctx, c, path+"?"+query.Encode(), asList, "")
		for _, item := range page.Items {
			all = append(all, item.Metadata)
		}
		if err != nil || page.Metadata.Continue == "" {
			return all, err
		}
		query.Set("continue", page.Metadata.Continue)
	}
}

// resource is where a kind's objects are served.
type resource struct {
	Name, Kind string
	Namespaced bool

	prefix string
}

func (r resource) path(namespace string) string {
	if !r.Namespaced || namespace == "" {
		return r.prefix + "/" + r.Name
	}
	return r.prefix + "/namespaces/" + url.PathEscape(namespace) + "/" + r.Name
}

// finder looks objects up, and asks for each API's kinds once.
type finder struct {
	*Client

	pool *cloud.Pool
	apis cloud.Memo[string, []resource]
}

// resource falls back to the group's other versions, since objects outlive the one that made them.
func (f *finder) resource(ctx context.Context, kind Kind) (resource, error) {
	r, err := f.inVersion(ctx, kind)
	group, _, grouped := strings.Cut(kind.APIVersion, "/")
	if !grouped || !errors.Is(err, ErrNotFound) {
		return r, err
	}
	served, err := ask[struct {
		Versions []struct{ GroupVersion string }
	}](ctx, f.Client, "/apis/"+url.PathEscape(group), asJSON, "")
	for _, version := range served.Versions {
		if r, err := f.inVersion(ctx, Kind{version.GroupVersion, kind.Name}); !errors.Is(err, ErrNotFound) {
			return r, err
		}
	}
	return resource{}, cmp.Or(err, ErrNotFound)
}

func (f *finder) inVersion(ctx context.Context, kind Kind) (resource, error) {
	prefix := "/api/" + url.PathEscape(kind.APIVersion)
	if group, version, ok := strings.Cut(kind.APIVersion, "/"); ok {
		prefix = "/apis/" + url.PathEscape(group) + "/" + url.PathEscape(version)
	}
	all, err := f.apis.Do(prefix, func() ([]resource, error) {
		reply, err := ask[struct{ Resources []resource }](ctx, f.Client, prefix, asJSON, "")
		return reply.Resources, err
	})
	for _, r := range all {
		r.prefix = prefix
		if strings.EqualFold(r.Kind, kind.Name) && !strings.Contains(r.Name, "/") {
			return r, nil
		}
	}
	return resource{}, cmp.Or(err, ErrNotFound)
}

// Find looks objects up by their metadata alone.
func (c *Client) Find(ctx context.Context, refs []Ref) map[Ref]Found {
	byKind := map[Kind][]Ref{}
	for _, ref := range refs {
		byKind[ref.Kind] = append(byKind[ref.Kind], ref)
	}
	f := &finder{Client: c, pool: cloud.NewPool()}
	all := map[Ref]Found{}
	kinds := slices.Collect(maps.Keys(byKind))
	for i, answers := range cloud.Each(kinds, func(kind Kind) []Found { return f.find(ctx, kind, byKind[kind]) }) {
		for n, ref := range byKind[kinds[i]] {
			all[ref] = answers[n]
		}
	}
	return all
}

func found(m metadata, err error) Found {
	if errors.Is(err, ErrNotFound) {
		return Found{}
	}
	return Found{err == nil, m.UID, err}
}

// find lists a kind that has many to look for, unless the user may only get them.
func (f *finder) find(ctx context.Context, kind Kind, refs []Ref) []Found {
	if kind == HelmRelease() {
		return cloud.Each(refs, func(ref Ref) Found {
			return found(cloud.Call(ctx, f.pool, func() (metadata, error) { return metadata{}, f.release(ctx, ref) }))
		})
	}
	r, err := f.resource(ctx, kind)
	if err != nil {
		return slices.Repeat([]Found{found(metadata{}, err)}, len(refs))
	}
	namespaceOf := func(ref Ref) string {
		if !r.Namespaced {
			return ""
		}
		return cmp.Or(ref.Namespace, "default")
	}

	const few = 8
	if len(refs) > few {
		scope := namespaceOf(refs[0])
		if slices.ContainsFunc(refs, func(ref Ref) bool { return namespaceOf(ref) != scope }) {
			scope = ""
		}
		if all, err := f.list(ctx, r.path(scope), url.Values{}); err == nil {
			type objectName struct{ namespace, name string }
			there := map[objectName]Found{}
			for _, m := range all {
				there[objectName{namespace: m.Namespace, name: m.Name}] = found(m, nil)
			}
			answers := make([]Found, len(refs))
			for i, ref := range refs {
				answers[i] = there[objectName{namespace: namespaceOf(ref), name: ref.Name}]
			}
			return answers
		}
	}
	return cloud.Each(refs, func(ref Ref) Found {
		return found(cloud.Call(ctx, f.pool, func() (metadata, error) {
			reply, err := ask[struct{ Metadata metadata }](ctx, f.Client, r.path(namespaceOf(ref))+"/"+url.PathEscape(ref.Name), asMetadata, "")
			return reply.Metadata, err
		}))
	})
}

// release looks where helm keeps one by default, and then where HELM_DRIVER may have put it.
func (f *finder) release(ctx context.Context, ref Ref) error {
	for _, name := range []string{"secrets", "configmaps"} {
		path := resource{Name: name, Namespaced: true, prefix: "/api/v1"}.path(cmp.Or(ref.Namespace, "default"))
		if all, err := f.list(ctx, path, url.Values{"labelSelector": {"owner=helm,status!=uninstalled,name=" + ref.Name}}); err != nil || len(all) > 0 {
			return err
		}
	}
	return ErrNotFound
}
