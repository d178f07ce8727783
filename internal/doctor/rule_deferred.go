package doctor

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

func deferredProviderConfig(w *wiring) []Finding {
	pending := []tfeval.Value{w.settings}
	var seen []*tfeval.Resource
	for i := 0; i < len(pending) && i < 1000; i++ {
		v := pending[i]
		for _, key := range v.Keys() {
			pending = append(pending, v.Get(key))
		}
		pending = append(pending, v.Items()...)
		for _, o := range v.Origins {
			if o.Block.Type != "data" || slices.Contains(seen, o.Resource) {
				continue
			}
			if waits := o.WaitsFor(); waits != "" {
				return []Finding{w.deferred(o.Resource, waits)}
			}
			// One that reads another waits with it.
			seen, pending = append(seen, o.Resource), append(pending, o.Config.Get("name"))
		}
	}
	return nil
}

func (w *wiring) deferred(source *tfeval.Resource, waits string) Finding {
	f := Finding{
		Severity: Error, Terraform: w.symptom(),
		Message: fmt.Sprintf("%s reads %s, which waits for %s. Whenever that has a change pending, the read is put off until the apply, "+
			"and the provider plans without it. depends_on does not help.", w.Address, source.Address, waits),
		Advice: "Read the cluster's resource itself, or give the data source literal names and no depends_on.",
	}
	c := w.cluster
	if !c.isMade() {
		if i := slices.IndexFunc(w.root.made, func(r *tfeval.Resource) bool { return r.IsManaged() && c.isNamed(w.root.refTo(r)) }); i >= 0 {
			c = w.root.refTo(w.root.made[i])
		}
	}
	if len(w.given(host).Origins) > 0 && !slices.ContainsFunc(w.given(host).Origins, func(o tfeval.Origin) bool { return o.WaitsFor() != "" }) {
		f.Terraform = "Unauthorized; or forbidden: User \"system:anonymous\""
	}
	switch literal := literalSource(source); {
	case source.Type() == eksToken:
		f.Advice, f.Fix = "Log in with a command, which needs no data source.", w.edit(func(settings *code) bool { return w.replaceToken(settings, w.root.refTo(source), source) })
	case !c.isMade() && literal != "":
		f.Fix = literal
	default:
		f.Fix = w.edit(func(settings *code) bool { return c.isMade() && w.readDirectly(settings, source, c.resource) })
	}
	return f
}

// readDirectly puts a resource in the place of its data source, whose attributes are the same.
func (w *wiring) readDirectly(c *code, source, made *tfeval.Resource) (changed bool) {
	alike := source.Type() == made.Type() && source.Module == w.Module && made.Module == w.Module &&
		source.Block.Has("count") == made.Block.Has("count") && source.Block.Has("for_each") == made.Block.Has("for_each")
	reference := regexp.MustCompile(`data\.` + regexp.QuoteMeta(strings.Join(source.Block.Labels, ".")) + `([.\[])`)
	for _, part := range c.body {
		if alike && reference.MatchString(part.value) {
			part.value, changed = reference.ReplaceAllString(part.value, strings.Join(made.Block.Labels, ".")+"$1"), true
		}
		changed = w.readDirectly(part, source, made) || changed
	}
	return changed
}

// literalSource returns a data source that waits for nothing, or "" if its arguments are not known.
func literalSource(source *tfeval.Resource) string {
	if source.Module.Parent != nil || source.Block.Has("for_each") || source.Block.Has("count") {
		return ""
	}
	block := copyBlock(source.Block)
	block.remove("depends_on")
	for name := range source.Block.Arguments {
		if v := source.Config.Get(name); name != "depends_on" && slices.ContainsFunc(v.Origins, func(o tfeval.Origin) bool { return o.IsManaged() }) {
			if v.Text() == "" || isSecret(v) {
				return ""
			}
			block.set(name, quote(v.Text()))
		}
	}
	return block.String()
}
