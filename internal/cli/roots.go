package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/backend"
	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/discover"
	"github.com/tfctx/kubectl-tfctx/internal/doctor"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/settings"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

// rootFlags say how a root is evaluated.
type rootFlags struct {
	backend.Request

	inputs []tfeval.Input
	// varErr is for a --var with no name. The flag's own error would quote its value.
	varErr  error
	remote  bool
	timeout time.Duration
}

func (f *rootFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Func("var", "set a variable, as `NAME=VALUE` (repeatable)", func(text string) error {
		name, value, ok := strings.Cut(text, "=")
		if f.inputs = append(f.inputs, tfeval.Input{Name: name, Value: value}); !ok || name == "" {
			f.varErr = usage("--var takes NAME=VALUE")
		}
		return nil
	})
	flags.Func("var-file", "read variables from this `FILE` (repeatable)", func(path string) error {
		f.inputs = append(f.inputs, tfeval.Input{File: cmp.Or(path, ".")})
		return nil
	})
	backendFlags(cmd, &f.Workspace, &f.Config)
	trustFlag(cmd, &f.Trusted)
	flags.DurationVar(&f.timeout, "timeout", cmp.Or(f.timeout, 2*time.Minute), "wait this much `TIME` for an answer")
}

// opener evaluates roots, with their state and the user's contexts.
type opener struct {
	rootFlags

	reader   *discover.Reader
	config   *api.Config
	contexts doctor.Contexts
}

func (a *app) newOpener(f rootFlags, roots []string) (*opener, error) {
	if f.timeout <= 0 {
		return nil, usage("--timeout must be more than 0")
	}
	for _, input := range f.inputs {
		if input.File != "" && !slices.ContainsFunc(roots, func(dir string) bool { return varFile(dir, input.File) != "" }) {
			return nil, problem.New("--var-file: there is no file %s", input.File).Try("name it from the root, or from here")
		}
	}
	if f.remote {
		user, err := settings.ReadUser(home())
		if err != nil {
			return nil, err
		}
		f.Trusted = append(f.Trusted, user.TrustServers...)
	}
	config, err := a.userStore().Load()
	if err != nil {
		return nil, err
	}
	return &opener{f, &discover.Reader{Pool: cloud.NewPool(), Timeout: f.timeout}, config, doctor.NewContexts(config)}, f.varErr
}

// varFile looks in the root, as Terraform would, and then here. It returns "" for none.
func varFile(dir, name string) string {
	for _, path := range []string{filepath.Join(dir, name), name} {
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			return path
		}
	}
	return ""
}

// open returns no root if its code is not there. With an error about its state, it returns the root without.
func (o *opener) open(ctx context.Context, dir string) (*doctor.Root, error) {
	code, options, err := discover.Code(dir, o.Workspace)
	if err != nil {
		return nil, err
	}
	for _, input := range o.inputs {
		if input.File == "" {
			options.Inputs = append(options.Inputs, input)
		} else if path := varFile(dir, input.File); path != "" {
			options.Inputs = append(options.Inputs, tfeval.Input{File: path})
		}
	}
	if options.State, err = o.reader.State(ctx, dir, o.Request, o.remote); errors.Is(err, backend.ErrNoState) && (o.Workspace == "" || !o.remote) {
		err = nil
	}
	return doctor.Open(code, options, o.contexts), err
}

// consumed returns the contexts of the clusters that a directory's providers are sure to reach.
func consumed(config *api.Config, dir string) (names []string) {
	o := &opener{reader: &discover.Reader{Pool: cloud.NewPool()}, contexts: doctor.NewContexts(config)}
	root, _ := o.open(context.Background(), dir) // what cannot be read leads nowhere
	for _, p := range cmp.Or(root, &doctor.Root{}).Providers {
		if t := p.Target; t.Kind == doctor.Cluster && t.Context != "" && !slices.Contains(names, t.Context) {
			names = append(names, t.Context)
		}
	}
	slices.Sort(names)
	return names
}
