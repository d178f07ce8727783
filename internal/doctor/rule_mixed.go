package doctor

import (
	"fmt"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

func mixedConfig(w *wiring) []Finding {
	kinds := w.credentials()
	// AKS gives a certificate and a password for one user.
	if !slices.Contains(kinds, exec) && w.root.refOf(w.given(certificate)).resource != nil {
		kinds = slices.DeleteFunc(kinds, func(kind string) bool {
			return kind != certificate && w.root.refOf(w.given(kind)).is(w.root.refOf(w.given(certificate)))
		})
	}
	f := Finding{Severity: Warning, Terraform: "Unauthorized; or no error, and the apply is made as another user"}
	switch inFile := w.file.isRead() && w.file.variable == "" || w.file.isRead() && w.loadsByDefault(); {
	case inFile && w.given(host).IsSet() && !w.file.unknown.Gap.Optional:
		f.Message = fmt.Sprintf("%s has a host of its own and also reads %s. The two are merged field by field, "+
			"so the file's credentials can be sent to this host, and its token beats an exec.", w.Address, w.file.names[0])
		f.Advice, f.Fix = "Use the one or the other.", w.edit(func(settings *code) bool {
			if len(kinds) == 0 {
				settings.remove(host, ca)
				return w.file.isPinned || w.pin(settings, w.Target.Context)
			}
			if settings.remove(configPath, configPaths, configContext); w.loadsByDefault() {
				settings.set(loadFile, "false")
			}
			return true
		})
	case len(kinds) > 1:
		f.Message = fmt.Sprintf("%s has %s. Only one decides who it is, and a static one switches an exec off.", w.Address, problem.All(kinds))
		f.Advice, f.Fix = "Keep one.", w.edit(func(settings *code) bool {
			for _, kind := range kinds[1:] {
				settings.remove(kind, map[string]string{certificate: "client_key", "password": "username"}[kind])
			}
			return true
		})
	default:
		return nil
	}
	return []Finding{f}
}
