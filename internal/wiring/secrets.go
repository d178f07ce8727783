package wiring

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

var secretName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)secret|pass|token|key|credential|client_cert|_raw$|^kube_?config$`)
})

// IsSecretName reports whether an argument, an attribute or a flag of this name may hold a secret.
func IsSecretName(name string) bool { return secretName().MatchString(name) }

// IsSecret reports whether a value is marked sensitive, comes from an attribute
// that holds a secret, or looks like the content of a whole file.
func IsSecret(v tfeval.Value) bool {
	const longestWord = 300
	looksLikeFile := len(v.Text()) > longestWord || strings.ContainsAny(v.Text(), "\n{")
	return v.Sensitive || looksLikeFile || slices.ContainsFunc(v.Origins, holdsSecret)
}

func holdsSecret(origin tfeval.Origin) bool {
	attribute := origin.Path[strings.LastIndex(origin.Path, ".")+1:]
	return IsSecretName(attribute) && !strings.HasSuffix(attribute, "path")
}

// Printable returns a value as a message may show it. Of one that is not known,
// it returns the reference that stands in the way.
func Printable(v tfeval.Value) string {
	switch {
	case !v.IsKnown():
		return v.Gap.Reference
	case IsSecret(v):
		return "(sensitive)"
	default:
		return v.Text()
	}
}
