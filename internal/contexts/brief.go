package contexts

import (
	"cmp"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/settings"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// Brief is what is known of a context from the outline of its kubeconfig alone.
type Brief struct {
	Name, Namespace string
	// Identity comes from our mark, or else from the name that a vendor has given the cluster's entry.
	Identity cluster.Identity
	// ClusterEntry is the name of that entry.
	ClusterEntry string
	IsMarked     bool

	variant           string
	isMarkedProtected bool
}

// BriefOf describes a context without parsing the kubeconfig.
func BriefOf(outline *kubeconfig.Outline, name string) Brief {
	summary := outline.Summary(name, mark.Extension)
	label := func(key string) string { return mark.Unguard(summary.Labels[key]) }
	b := Brief{
		Name:              name,
		Namespace:         summary.Namespace,
		variant:           label("variant"),
		ClusterEntry:      summary.Cluster,
		IsMarked:          label("id") != "",
		isMarkedProtected: slices.Contains(summary.Keys, "protectedBy"),
	}
	if !b.IsMarked {
		b.Identity, _ = platform.IdentifyEntry(summary.Cluster)
		return b
	}
	b.Identity = cluster.Identity{
		Platform: cluster.Platform(label("platform")),
		Account:  label("account"),
		Region:   label("region"),
		Name:     cmp.Or(label("name"), label("label")),
	}
	return b
}

// Brief returns the same as [BriefOf].
func (c *Context) Brief() Brief {
	b := Brief{
		Name:              c.Name,
		Namespace:         c.Entry.Namespace,
		Identity:          c.Identity,
		variant:           c.Mark.Variant,
		ClusterEntry:      c.Entry.Cluster,
		IsMarked:          c.IsOurs(),
		isMarkedProtected: len(c.Mark.ProtectedBy) > 0,
	}
	b.Identity.Name = cmp.Or(b.Identity.Name, c.Mark.Label)
	if !c.IsOurs() {
		b.Identity, _ = platform.IdentifyEntry(c.Entry.Cluster)
	}
	return b
}

// IsProtected reports whether a sync has marked the context so, or one of the user's rules fits it now. A
// rule's cluster may also be the context's name or, if the cluster has no other, that of its entry.
func (b Brief) IsProtected(user settings.User) bool {
	fitsRule := func(name string) bool {
		s := cluster.Sighting{Identity: b.Identity}
		s.Name = name
		return user.Protects(s, b.variant, settings.Project{})
	}
	return b.isMarkedProtected || fitsRule(cmp.Or(b.Identity.Name, b.ClusterEntry)) || fitsRule(b.Name)
}
