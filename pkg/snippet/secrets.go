package snippet

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"k8s.io/client-go/tools/clientcmd/api"
)

var secretPatterns = sync.OnceValue(func() (p struct{ name, harmlessName, opaque, harmlessValue *regexp.Regexp }) {
	p.name = regexp.MustCompile(`(?i)secret|pass|pwd|token|key|credential|bearer|authorization|^-[ptk]$`)
	p.harmlessName = regexp.MustCompile(`(?i)[-_](dir|file|path|cache|profile|region|url|storage)$|^--use[-_]`)
	p.opaque = regexp.MustCompile(`[A-Za-z0-9+=_~]{24,}|://[^/\s]*@`)
	p.harmlessValue = regexp.MustCompile(`^[\w.@:/-]*$`)
	return p
})

// checkForSecrets refuses a login command that may carry a secret. Nothing
// marks one, so this goes by names and shapes and errs towards refusing. Of a
// program that we do not know, only plain words and a few variables pass.
func checkForSecrets(exec *api.ExecConfig, known bool) error {
	p := secretPatterns()
	secretName := func(name string) bool { return p.name.MatchString(name) && !p.harmlessName.MatchString(name) }
	secretArgument := func(arg string) bool {
		name, value, joined := strings.Cut(arg, "=")
		if known && len(name) == len("-t") { // kubelogin's tenant
			return false
		}
		if (joined || strings.HasPrefix(name, "-")) && secretName(name) {
			return true
		}
		return !known && (p.opaque.MatchString(arg) || !p.harmlessValue.MatchString(name+value))
	}
	secretVariable := func(v api.ExecEnvVar) bool {
		return secretName(v.Name) || strings.Contains(v.Value, "@") && strings.Contains(v.Value, "://") ||
			!known && !p.harmlessName.MatchString(v.Name)
	}
	if slices.ContainsFunc(exec.Args, secretArgument) || slices.ContainsFunc(exec.Env, secretVariable) {
		return errors.New("its login command may hold a secret")
	}
	return nil
}
