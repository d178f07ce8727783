package snippet

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd/api"
)

// checkForSecrets refuses a login command that may carry a secret. Nothing
// marks one. The vendors' programs are known, so there it goes by what is
// suspect; of any other program, only what is plainly harmless passes.
func checkForSecrets(exec *api.ExecConfig, known bool) error {
	var (
		suspectName = regexp.MustCompile(`(?i)secret|pass|token|key|credential`)
		place       = regexp.MustCompile(`(?i)[-_](dir|file|path)$|^--use[-_]`)
		plainName   = regexp.MustCompile(`(?i)(^|[-_])(id|name|cluster|context|profile|region|zone|project|version|url|scope|output|format|arn)$`)
		// Credentials in a URL or a proxy's address.
		suspectValue = regexp.MustCompile(`:[^/]*@|\?`)
		plainValue   = regexp.MustCompile(`^[\w.@:/-]*$`)
		plainWord    = regexp.MustCompile(`^(--|[a-z][a-z_-]{0,19}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})$`)
	)
	secret := func(name, value string) bool {
		if suspectValue.MatchString(value) || suspectName.MatchString(name) && !place.MatchString(name) {
			return true
		}
		if name == "" {
			return !known && !plainWord.MatchString(value)
		}
		return !known && (!plainName.MatchString(name) && !place.MatchString(name) || !plainValue.MatchString(value))
	}

	found := slices.ContainsFunc(exec.Env, func(v api.ExecEnvVar) bool { return secret(v.Name, v.Value) })
	for i := 0; i < len(exec.Args) && !found; i++ {
		name, value, joined := strings.Cut(exec.Args[i], "=")
		switch {
		case joined:
		case name == "--" || !strings.HasPrefix(name, "-"):
			name, value = "", name
		case i+1 < len(exec.Args) && !strings.HasPrefix(exec.Args[i+1], "-"):
			i++
			value = exec.Args[i]
		}
		found = secret(name, value)
	}
	if found {
		return errors.New("its login command may hold a secret")
	}
	return nil
}
