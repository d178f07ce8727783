package hclgen

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/wrapper"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
	"github.com/tfctx/kubectl-tfctx/pkg/snippet"
)

// withLoginProgram returns a target's user with the built-in login in place of the
// vendor's, or the reverse. A user who runs no command stays as they are.
func withLoginProgram(t snippet.Target, builtin bool) (*api.AuthInfo, error) {
	if t.User == nil || t.User.Exec == nil {
		return t.User, nil
	}
	old, isRecognised := platform.Recognise(t.User.Exec)
	if isRecognised && old.Options.Builtin == builtin {
		return t.User, nil
	}
	choosesAccount := old.Platform == cluster.GKE && slices.ContainsFunc(wrapper.Unwrap(t.User.Exec, old.Wrapper).Args, isUnknownGKEFlag)
	hasNoBuiltin := old.Options.Vendor
	if !isRecognised || choosesAccount || hasNoBuiltin {
		return nil, problem.New("the login of context %q cannot be changed for another and stay the same user", t.Context).Try("leave out --auth")
	}

	s := cluster.Sighting{Identity: old.Identity, Access: old.Access, Endpoints: cluster.Endpoints{Default: t.Cluster.Server}}
	s.Region = cmp.Or(s.Region, t.Region)
	options := old.Options
	if len(old.Wrapper) > 0 {
		// AWS_PROFILE stays a variable: as a --profile it would beat the wrapper's keys.
		byArguments, _ := platform.Recognise(&api.ExecConfig{Command: t.User.Exec.Command, Args: t.User.Exec.Args})
		options.AWSProfile = byArguments.Options.AWSProfile
	}
	options.Builtin = builtin
	fresh, err := platform.Login(s, options)
	if err != nil {
		return nil, problem.New("context %q: %w", t.Context, err)
	}
	user := t.User.DeepCopy()
	fresh.Exec.Env = user.Exec.Env
	wrapper.Wrap(fresh.Exec, old.Wrapper)
	user.Exec = fresh.Exec
	return user, nil
}

// isUnknownGKEFlag reports whether an argument may choose a user in a way that the other login could not follow.
func isUnknownGKEFlag(arg string) bool {
	name, _, _ := strings.Cut(arg, "=")
	known := []string{"--account", "--impersonate_service_account", "--impersonate-service-account"}
	return strings.HasPrefix(name, "-") && !slices.Contains(known, name)
}
