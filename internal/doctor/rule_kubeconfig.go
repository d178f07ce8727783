package doctor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// usesFile reports whether the kubeconfig chooses the cluster, and is not one that the root writes.
func (w *wiring) usesFile() bool {
	server, _ := w.effective(host)
	return server.IsEmpty() && w.file.isRead() && w.file.writer == nil
}

// pin sets the context, and the file if the block leaves that to the environment.
func (w *wiring) pin(settings *code, context string) bool {
	if w.file.variable != "" || settings.find(configPath) == nil && settings.find(configPaths) == nil {
		settings.set(configPath, quote(w.file.names[0]))
	}
	settings.set(configContext, quote(cmp.Or(context, "NAME")))
	return true
}

func followsCurrentContext(w *wiring) []Finding {
	if _, variable := w.effective(configContext); !w.usesFile() || w.file.isPinned || variable != "" || w.file.unknown.Gap.Optional {
		return nil
	}
	today := ""
	if w.file.context != "" {
		today = fmt.Sprintf(", today %q", w.file.context)
	}
	return []Finding{{
		Severity: Warning, Terraform: "no error; the apply succeeds, and the objects are missing from the cluster that you look at",
		Message: fmt.Sprintf("%s goes to whichever context is current in %s%s.", w.Address, w.file.names[0], today),
		Advice:  "Pin the context that you mean.",
		Fix:     w.edit(func(settings *code) bool { return w.pin(settings, w.file.context) }),
	}}
}

func missingKubeconfig(w *wiring) []Finding {
	f, context := w.file, w.given(configContext)
	switch {
	case !f.isRead() || f.writer != nil || !f.unknown.IsKnown():
		return nil
	case f.missing != "" && (w.usesFile() || !w.loadsByDefault()):
		return []Finding{{
			Severity: Warning, at: w.place(configPath), Terraform: "Invalid attribute in provider configuration: 'config_path' refers to an invalid path",
			Message: fmt.Sprintf("%s reads %s, which cannot be read here, and which this root does not write.", w.Address, f.missing),
			Advice:  "Write the file with sync, or do without one.", Fix: w.rewire(w.root.likeliestHere(w)),
		}}
	case context.Text() != "" && f.missing == "" && f.config.Contexts[context.Text()] == nil:
		finding := Finding{
			Severity: Warning, at: w.place(configContext), Terraform: fmt.Sprintf("context %q does not exist", shown(context)),
			Message: fmt.Sprintf("%s has no context %q.", f.names[0], shown(context)),
			Advice:  "Write it with sync, or do without a kubeconfig.",
		}
		if near := problem.Nearest(context.Text(), slices.Sorted(maps.Keys(f.config.Contexts))); len(near) > 0 {
			finding.Message += " It has " + problem.All(near) + "."
		}
		finding.Fix = w.rewire(w.root.likeliestHere(w))
		return []Finding{finding}
	default:
		return nil
	}
}

func (r *Root) likeliestHere(w *wiring) ref {
	if len(w.Users) == 0 {
		return ref{}
	}
	return r.likeliest(w.Users[0], r.made)
}
