package target

import (
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
	"github.com/tfctx/kubectl-tfctx/pkg/snippet"
)

// Relogin returns t's user with the built-in login in place of the vendor's, or
// the reverse. A user who runs no command stays as they are.
func Relogin(t snippet.Target, builtin bool) (*api.AuthInfo, error) {
	if t.User == nil || t.User.Exec == nil {
		return t.User, nil
	}
	old, known := platform.Recognise(t.User.Exec)
	if known && old.Options.Builtin == builtin {
		return t.User, nil
	}
	chosen := old.Platform == cluster.GKE && slices.ContainsFunc(t.User.Exec.Args, func(arg string) bool { return strings.HasPrefix(arg, "-") })
	if !known || chosen {
		return nil, problem.New("the login of context %q cannot be changed for another and stay the same user", t.Context).Try("leave out --auth")
	}

	s := cluster.Sighting{Identity: old.Identity, Access: old.Access, Endpoints: cluster.Endpoints{Default: t.Cluster.Server}}
	if s.Region == "" {
		s.Region = t.Region
	}
	old.Options.Builtin = builtin
	fresh, err := platform.Login(s, old.Options)
	if err != nil {
		return nil, problem.New("context %q: %w", t.Context, err)
	}
	user := t.User.DeepCopy()
	fresh.Exec.Env, user.Exec = user.Exec.Env, fresh.Exec
	return user, nil
}
