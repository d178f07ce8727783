package platform

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// Wants reports whether [Scan] has a use for a resource type. Pass it to
// [tfstate.Read].
func Wants(resourceType string) bool {
	return IsCluster(resourceType) || isGatewayPart(resourceType)
}

// IsCluster reports whether a type of resource may stand for a cluster or its kubeconfig.
func IsCluster(resourceType string) bool {
	return readers()[resourceType] != nil || isCarrierParent(resourceType)
}

var readers = sync.OnceValue(func() map[string]reader {
	all := map[string]reader{}
	for _, c := range clouds() {
		maps.Copy(all, c.readers)
	}
	for resourceType, c := range carriers() {
		all[resourceType] = c.read
	}
	return all
})

// Scan finds the clusters in a state, in its resources and in its outputs.
// sourceKey is the key of the source that the state came from.
func Scan(state *tfstate.State, sourceKey string) cluster.Scan {
	scan := cluster.Scan{
		Source: cluster.Source{Key: sourceKey, Lineage: state.Lineage, Serial: state.Serial},
		Status: cluster.Complete,
	}
	for _, r := range state.Planned {
		if _, ok := readResource(r); ok && !r.Data {
			scan.Planned = append(scan.Planned, r.Address)
		}
	}

	var drafts []*draft
	for _, r := range state.Resources {
		if d, ok := readResource(r); ok {
			drafts = append(drafts, &d)
		}
	}
	drafts = joinCarriers(drafts, state.Resources)
	drafts = append(drafts, readOutputs(state.Outputs)...)
	joinGateways(drafts, state.Resources)

	related := indexDrafts(drafts)
	for _, d := range drafts {
		for _, key := range d.links() {
			for _, from := range related[key] {
				d.borrow(from)
			}
		}
	}

	for _, d := range drafts {
		d.Source = scan.Source
		d.Platform = cmp.Or(d.Platform, other)
		err := d.check()
		switch {
		case err == nil:
			scan.Sightings = append(scan.Sightings, d.Sighting)
		case isMissing(err) && d.repeats(related):
		default:
			scan.Skipped = append(scan.Skipped, cluster.Skip{
				Identity: d.Identity, Origin: d.Origin, Server: d.Endpoints.Default, Tags: d.Tags, Err: d.explain(err),
			})
		}
	}
	return scan
}

func readResource(r tfstate.Resource) (draft, bool) {
	read := readers()[r.Type]
	if read == nil {
		return draft{}, false
	}
	d, ok := read(r.Attributes)
	d.Address = r.Address
	d.Tags = readTags(r.Attributes)
	if d.Rank == 0 {
		d.Rank = cluster.Managed
	}
	if r.Data {
		d.Rank = cluster.DataSource
	}
	return d, ok
}

func readTags(attributes tfstate.Value) map[string]string {
	tags := map[string]string{}
	for _, attribute := range []string{"tags", "tags_all", "resource_labels", "effective_labels"} {
		for name, value := range attributes.Get(attribute).All() {
			if value.IsString() {
				tags[name] = value.Text()
			} else { // awscc has a list of pairs
				tags[value.Get("key").Text()] = value.Get("value").Text()
			}
		}
	}
	return tags
}

// link is something by which two drafts of one state may be related.
type link struct{ kind, value string }

// links returns d's ID and servers.
func (d *draft) links() []link {
	var links []link
	if id := d.ID(); id != "" {
		links = append(links, link{"id", id})
	}
	for _, server := range d.Servers() {
		links = append(links, link{"server", string(cluster.NewFingerprint(server, nil))})
	}
	return links
}

// hints returns d's name and CA: too weak to merge on, but enough to tell
// that a fragment with nothing better says nothing new.
func (d *draft) hints() []link {
	var hints []link
	if d.Name != "" {
		hints = append(hints, link{"name", d.Name})
	}
	if len(d.CA) > 0 {
		hints = append(hints, link{"ca", string(d.CA)})
	}
	return hints
}

func indexDrafts(drafts []*draft) map[link][]*draft {
	index := map[link][]*draft{}
	for _, d := range drafts {
		for _, key := range slices.Concat(d.links(), d.hints()) {
			index[key] = append(index[key], d)
		}
	}
	return index
}

// repeats reports whether the incomplete d describes a cluster that the state
// gives in full, or that is reported from a higher rank.
func (d *draft) repeats(related map[link][]*draft) bool {
	keys := d.links()
	if len(keys) == 0 {
		keys = d.hints()
	}
	return slices.ContainsFunc(keys, func(key link) bool {
		return slices.ContainsFunc(related[key], func(e *draft) bool { return e.Rank > d.Rank || !isMissing(e.check()) })
	})
}

// explain adds the remedy for a missing part.
func (d *draft) explain(err error) error {
	missing, ok := errors.AsType[missingError](err)
	switch {
	case !ok && problem.Remedy(err) != nil:
		return err
	case !ok:
		return problem.New("%w", err).Try("refresh the state with terraform apply -refresh-only, or leave this cluster out with --exclude")
	case d.suggest != nil:
		return problem.New("%w", err).Try(d.suggest(d.Platform, missing.part)...)
	default:
		return problem.New("%w", err).Try("apply again once the cluster is ready, then sync")
	}
}

// advise returns a suggestion that is the same whatever is missing.
func advise(lines ...string) func(cluster.Platform, part) []string {
	return func(cluster.Platform, part) []string { return lines }
}

// firstText returns the first of several attributes that is set.
func firstText(v tfstate.Value, paths ...string) string {
	for _, path := range paths {
		if text := strings.TrimSpace(v.Get(path).Text()); text != "" {
			return text
		}
	}
	return ""
}
