package cli

import (
	"cmp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfctx/kubectl-tfctx/internal/settings"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
	"github.com/tfctx/kubectl-tfctx/internal/verbose"
)

// stackFlags say how a stack is read and evaluated.
type stackFlags struct {
	request stack.Request
	timeout time.Duration
	// hasNamelessVar is set by a bad --var. The flag's own error would quote its value.
	hasNamelessVar bool
}

func (f *stackFlags) add(cmd *cobra.Command, defaultTimeout time.Duration) {
	flags := cmd.Flags()
	flags.Func("var", "set a variable, as `NAME=VALUE` (repeatable)", func(text string) error {
		name, value, hasValue := strings.Cut(text, "=")
		if !hasValue || name == "" {
			f.hasNamelessVar = true
		}
		f.request.Variables = append(f.request.Variables, stack.Variable{Name: name, Value: value})
		return nil
	})
	flags.Func("var-file", "read variables from this `FILE` (repeatable)", func(path string) error {
		f.request.Variables = append(f.request.Variables, stack.Variable{File: cmp.Or(path, ".")})
		return nil
	})
	envFlag(cmd, &f.request.Env)
	backendFlags(cmd, &f.request.Workspace, &f.request.BackendConfig)
	trustFlag(cmd, &f.request.TrustedHosts)
	flags.DurationVar(&f.timeout, "timeout", defaultTimeout, "wait this much `TIME` for an answer")
}

// findStacks checks the flags, and returns the stacks that some directories stand for, with how to open them.
func (f *stackFlags) findStacks(opener *stack.Opener, named []string, search stack.Search, remote bool) ([]stack.Location, stack.Request, error) {
	if f.request.Env != "" && search.AllEnvs {
		return nil, stack.Request{}, usage("--env and --all-envs exclude each other")
	}
	request, err := f.stackRequest(opener.Log, remote)
	if err != nil {
		return nil, request, err
	}
	locations, err := opener.Find(named, search, request)
	if err != nil {
		return nil, request, err
	}
	var dirs []string
	for _, l := range locations {
		dirs = append(dirs, l.Dir)
	}
	return locations, request, stack.CheckVariableFiles(request.Variables, dirs)
}

// stackRequest checks the flags. If remote state may be read, it adds the hosts that the user's settings trust.
func (f *stackFlags) stackRequest(log *verbose.Log, remote bool) (stack.Request, error) {
	if f.timeout <= 0 {
		return stack.Request{}, usage("--timeout must be more than 0")
	}
	if f.hasNamelessVar {
		return stack.Request{}, usage("--var takes NAME=VALUE")
	}
	request := f.request
	if !remote {
		request.Offline = true
		return request, nil
	}
	user, err := settings.ReadUser(log, home())
	if err != nil {
		return stack.Request{}, err
	}
	request.TrustedHosts = append(request.TrustedHosts, user.TrustServers...)
	return request, nil
}

func strictFlag(cmd *cobra.Command, strict *bool) {
	cmd.Flags().BoolVar(strict, "strict", false, "exit with 3 also if something could not be checked, or a provider's cluster is not known")
}
