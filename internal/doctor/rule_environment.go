package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// environmentOverride leaves alone a variable that only supplies what the block lacks.
func environmentOverride(w *wiring) []Finding {
	if w.isBare() {
		return nil
	}
	hasHost, hasFile := !w.given(host).IsEmpty(), w.file.isRead() && w.file.variable == ""
	hasLogin := len(w.credentials()) > 0 || hasFile
	var target, user []string
	note := func(list *[]string, matters bool, settings ...string) {
		for _, name := range settings {
			if _, variable := w.effective(name); variable != "" && matters {
				*list = append(*list, variable)
			}
		}
	}
	note(&target, hasFile, host)
	note(&target, !hasHost && hasFile, "config_context_cluster", configContext)
	note(&user, hasLogin, token, certificate, "username")
	note(&user, hasFile, "config_context_auth_info")

	symptom := "no error; the apply succeeds, into another cluster or as another user"
	if context, variable := w.effective(configContext); variable != "" && hasHost && !w.file.isRead() && w.Type == kubernetes {
		target, symptom = append(target, variable), fmt.Sprintf("context %q does not exist", context.Text())
	}
	if hasHost && w.file.variable != "" && !w.loadsByDefault() {
		switch theirs := cmp.Or(w.file.user, &api.AuthInfo{}); {
		case w.Target.Kind == AfterApply: // until then, the file's current context is used
			target = append(target, w.file.variable)
		case hasLogin && (theirs.Token != "" && !slices.Contains(w.credentials(), token) ||
			len(theirs.ClientCertificateData)+len(theirs.ClientCertificate) > 0 && !slices.Contains(w.credentials(), certificate)):
			user = append(user, w.file.variable)
		}
	}

	all, what := slices.Concat(target, user), "where it goes"
	if len(all) == 0 {
		return nil
	} else if len(target) == 0 {
		what = "who it is"
	}
	return []Finding{{
		Severity: Warning, Terraform: symptom,
		Message: fmt.Sprintf("With %s set, the environment changes %s for %s.", problem.All(all), what, w.Address),
		Advice:  "Unset it where Terraform runs.", Fix: "# In the shell: unset " + strings.Join(all, " ") + "\n",
	}}
}
