package doctor

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

func deferredProviderConfig(p *wiring.Provider) []Finding {
	source := firstWaitingDataSource(p.Settings)
	if source == nil {
		return nil
	}
	f := Finding{
		Severity: Error,
		Message: fmt.Sprintf("%s reads %s, which waits for %s. Whenever that has a change pending, the read is put off until the apply, "+
			"and the provider plans without it. depends_on does not help.", p.Address, source.Address, source.WaitsFor()),
		Terraform: p.Spec.NoHostError,
		Advice:    "Read the cluster's resource itself, or give the data source literal names and no depends_on.",
	}
	// If the host does not wait, the provider reaches its cluster without a login.
	hostOrigins := p.Given(wiring.Host).Origins
	hostWaits := slices.ContainsFunc(hostOrigins, func(o tfeval.Origin) bool { return o.WaitsFor() != "" })
	if len(hostOrigins) > 0 && !hostWaits {
		f.Terraform = "Unauthorized; or forbidden: User \"system:anonymous\""
	}

	made := resourceThatMakes(p.Wiring, p.Cluster)
	withLiterals := dataSourceWithLiterals(source)
	switch {
	case source.Type() == wiring.EKSTokenType:
		f.Advice = "Log in with a command, which needs no data source."
		f.Fix = edit(p, tokenToLogin(p, p.Wiring.ClusterOf(source), source))
	case made == nil && withLiterals != "":
		f.Fix = withLiterals
	default:
		f.Fix = edit(p, func(code providerCode) bool {
			return made != nil && canStandIn(p, made, source) && replaceReferences(code.settings, source, made)
		})
	}
	f.mend = func(x *patch) { x.stopWaiting(p, source, made) }
	return []Finding{f}
}

// firstWaitingDataSource searches what a value is made of for a data source whose read can be put off.
func firstWaitingDataSource(settings tfeval.Value) *tfeval.Resource {
	const mostValues = 1000
	values := []tfeval.Value{settings}
	seen := map[*tfeval.Resource]bool{}
	for i := 0; i < len(values) && i < mostValues; i++ {
		v := values[i]
		for _, key := range v.Keys() {
			values = append(values, v.Get(key))
		}
		values = append(values, v.Items()...)
		for _, origin := range v.Origins {
			if !origin.IsDataSource() || seen[origin.Resource] {
				continue
			}
			if origin.WaitsFor() != "" {
				return origin.Resource
			}
			// A data source that takes its name from another waits with it.
			seen[origin.Resource] = true
			values = append(values, origin.Config.Get("name"))
		}
	}
	return nil
}

// resourceThatMakes returns the resource that makes a cluster, or one of its name, or nil.
func resourceThatMakes(w *wiring.Wiring, c wiring.Cluster) *tfeval.Resource {
	if c.IsMade() {
		return c.Resource
	}
	for _, resource := range w.ClusterResources {
		if resource.IsManaged() && c.IsNamesakeOf(w.ClusterOf(resource)) {
			return resource
		}
	}
	return nil
}

// canStandIn reports whether a provider can refer to a resource just as it does to a data source.
func canStandIn(p *wiring.Provider, made, source *tfeval.Resource) bool {
	inOneModule := source.Module == p.Module && made.Module == p.Module
	repeatAlike := source.Block.Has("count") == made.Block.Has("count") && source.Block.Has("for_each") == made.Block.Has("for_each")
	return source.Type() == made.Type() && inOneModule && repeatAlike
}

// replaceReferences puts a resource in the place of its data source, and reports whether it found any.
func replaceReferences(n *node, source, made *tfeval.Resource) bool {
	reference := regexp.MustCompile(`data\.` + regexp.QuoteMeta(strings.Join(source.Block.Labels, ".")) + `([.\[])`)
	found := false
	for _, child := range n.children {
		if reference.MatchString(child.value) {
			child.value = reference.ReplaceAllString(child.value, strings.Join(made.Block.Labels, ".")+"$1")
			found = true
		}
		if replaceReferences(child, source, made) {
			found = true
		}
	}
	return found
}

// dataSourceWithLiterals returns a data source's block as it would wait for
// nothing, or "" if its arguments are not known.
func dataSourceWithLiterals(source *tfeval.Resource) string {
	if !source.Module.IsRoot() || source.Block.Has("for_each") || source.Block.Has("count") {
		return ""
	}
	block := copyBlock(source.Block)
	block.remove("depends_on")
	for name := range source.Block.Arguments {
		v := source.Config.Get(name)
		comesFromResource := slices.ContainsFunc(v.Origins, func(o tfeval.Origin) bool { return o.IsManaged() })
		if name == "depends_on" || !comesFromResource {
			continue
		}
		if v.Text() == "" || v.IsSecret() {
			return ""
		}
		block.set(name, quote(v.Text()))
	}
	return block.String()
}
