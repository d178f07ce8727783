package hclgen

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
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
	// A flag of Google's plugin may choose an account, which the other login could not follow.
	isFlag := func(arg string) bool { return strings.HasPrefix(arg, "-") }
	choosesAccount := old.Platform == cluster.GKE && slices.ContainsFunc(t.User.Exec.Args, isFlag)
	if !isRecognised || choosesAccount {
		return nil, problem.New("the login of context %q cannot be changed for another and stay the same user", t.Context).Try("leave out --auth")
	}

	s := cluster.Sighting{Identity: old.Identity, Access: old.Access, Endpoints: cluster.Endpoints{Default: t.Cluster.Server}}
	s.Region = cmp.Or(s.Region, t.Region)
	options := old.Options
	options.Builtin = builtin
	fresh, err := platform.Login(s, options)
	if err != nil {
		return nil, problem.New("context %q: %w", t.Context, err)
	}
	user := t.User.DeepCopy()
	fresh.Exec.Env = user.Exec.Env
	user.Exec = fresh.Exec
	return user, nil
}
