package doctor

import (
	"fmt"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

const refused = `Post "http://localhost/api/v1/...": dial tcp [::1]:80: connect: connection refused`

// symptom is what a provider with no host says.
func (w *wiring) symptom() string {
	if w.Type == helm {
		return "Kubernetes cluster unreachable: invalid configuration: no configuration has been provided"
	}
	return refused
}

// isBare reports whether the code has no word of where to go, not even one that a variable could fill.
func (w *wiring) isBare() bool {
	_, settings := w.code()
	return settings.isPlain() && !w.Block.Has("dynamic") && !w.loadsByDefault() && settings.find(host) == nil && settings.find(configPath) == nil && settings.find(configPaths) == nil
}

func noProviderConfig(w *wiring) []Finding {
	if len(w.Users) == 0 || !w.isBare() && (w.Target.Kind != Unconfigured || w.file.isRead()) {
		return nil
	}
	aliased := slices.DeleteFunc(slices.Clone(w.root.wirings), func(other *wiring) bool {
		return other.Type != w.Type || other.Alias == "" || other.Module.Parent != nil
	})
	clusters := slices.DeleteFunc(slices.Clone(w.root.made), func(r *tfeval.Resource) bool { return !r.Certain })
	onlyAliased := w.Block == nil && len(aliased) > 0

	f := Finding{
		Severity: Note, Terraform: w.symptom(),
		Message: fmt.Sprintf("Nothing in the code configures %s, which is used by %s.", w.Address, problem.All(addresses(w.Users))),
		Advice:  "Configure it in the root.",
	}
	switch expectsCaller := w.root.isReusable(w.Name); {
	case w.isBare() && !expectsCaller && (onlyAliased || len(clusters) > 0 && w.Target.Kind == Unconfigured):
		f.Severity = Error
	default:
		f.Message += " That is sound in a reusable module, in a pod, or where Terragrunt or variables configure it."
	}
	if !onlyAliased {
		f.Fix = w.rewire(w.root.likeliest(w.Users[0], clusters))
		return []Finding{f}
	}

	// Each call or resource has to be told.
	var all []Finding
	for _, user := range w.Users {
		f.at, f.Message = place(user), fmt.Sprintf("%s uses the default %s provider, and only aliased ones are configured.", user.Address, w.Type)
		c, top := w.root.likeliest(user, nil), user.Module.Top()
		switch f.Advice = "Name the provider of its cluster; this takes the first."; {
		case top.Call == nil:
			f.Fix = amend(user.Block, "provider = "+aliased[0].localName())
		case c.resource == nil:
			f.Fix = passing(top, map[string]string{w.Type: aliased[0].localName()})
		default:
			f.Advice, f.Fix = "Pass the module the provider of its cluster.", w.root.supply(top, c, w.Type)
		}
		if user.Certain || f.Severity == Note {
			all = append(all, f)
		}
	}
	return all
}

// isReusable reports whether the root looks like a module for others to call: it
// expects aliases; or it has no provider and no state, and a variable with no value.
func (r *Root) isReusable(provider string) bool {
	code := r.eval.Code
	return code.Required[provider].HasAliases || len(code.Providers) == 0 && r.State == nil && r.eval.LacksInput() && !code.HasBackend
}

// likeliest returns the cluster that a resource's own module makes, or else the only one there is.
func (r *Root) likeliest(user *tfeval.Resource, clusters []*tfeval.Resource) ref {
	if _, own := r.maker(user); own != nil {
		return r.refTo(own)
	}
	var found ref
	for _, resource := range clusters {
		if c := r.refTo(resource); found.resource == nil {
			found = c
		} else if !found.is(c) {
			return ref{}
		}
	}
	return found
}

// maker returns the nearest module around a resource, short of the root, that makes exactly one cluster.
func (r *Root) maker(user *tfeval.Resource) (*tfeval.Module, *tfeval.Resource) {
	for m := user.Module; m.Parent != nil; m = m.Parent {
		made := slices.DeleteFunc(slices.Clone(r.made), func(c *tfeval.Resource) bool { return !c.IsManaged() || !c.Certain || !m.Contains(c.Module) })
		if len(made) == 1 {
			return m, made[0]
		} else if len(made) > 1 {
			break
		}
	}
	return nil, nil
}
