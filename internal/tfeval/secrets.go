package tfeval

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var secretName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)secret|pass|token|key|credential|client_cert|_raw$|^kube_?config$`)
})

// IsSecretName reports whether an argument, an attribute or a flag of this name may hold a secret.
func IsSecretName(name string) bool { return secretName().MatchString(name) }

// harmlessKey finds the names that have "key" in them for the sake of a state's address.
var harmlessKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^key$|(state|backend)_?key|key_?prefix`) })

// MayNameSecret is like [IsSecretName], for the name of a setting or of an environment variable.
func MayNameSecret(name string) bool { return IsSecretName(name) && !harmlessKey().MatchString(name) }

// IsSecret reports whether a value is marked sensitive, comes from an attribute
// that holds a secret, or looks like the content of a whole file.
func (v Value) IsSecret() bool {
	const longestWord = 300
	looksLikeFile := len(v.Text()) > longestWord || strings.ContainsAny(v.Text(), "\n{")
	return v.Sensitive || looksLikeFile || slices.ContainsFunc(v.Origins, holdsSecret)
}

func holdsSecret(origin Origin) bool {
	attribute := origin.Path[strings.LastIndex(origin.Path, ".")+1:]
	return IsSecretName(attribute) && !strings.HasSuffix(attribute, "path")
}

// withSecretsMarked makes sensitive, at any depth, each field whose name says that it may be a secret.
func withSecretsMarked(v Value) Value {
	v.items = slices.Clone(v.items)
	for i, item := range v.items {
		v.items[i] = func() Value { return withSecretsMarked(item()) }
	}
	v.fields = maps.Clone(v.fields)
	for name, field := range v.fields {
		v.fields[name] = func() Value { return withSecretsMarked(field()).with(Trace{Sensitive: MayNameSecret(name)}) }
	}
	return v
}
