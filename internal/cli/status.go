package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/cloud/aws"
	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/doctor"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
	"github.com/tfctx/kubectl-tfctx/internal/status"
)

type statusFlags struct {
	stackFlags

	all, allContexts, noCloud, strict bool
	principal, output                 string
}

func (a *app) statusCommand() *cobra.Command {
	var f statusFlags
	cmd := &cobra.Command{
		Use:   "status [DIR]",
		Short: "Check that Terraform, kubectl and the cloud see the same cluster",
		Long: `Ask the live systems whether the providers in a Terraform directory, kubectl's
current context and the cloud's API mean the same cluster, and whether the objects
in state are there. Outside such a directory, check the current context.

Each provider's own login is tried too, against a server that one of your contexts
has or that --trust-server names. It only reads, and runs no command that the
checkout names. It exits with 3 if they disagree.`,
		Example: examples(
			"Terraform says that it applied; where did it go?", "status --all-contexts",
			"Why is the EKS console empty?", "status --console-principal arn:aws:iam::123456789012:role/viewer",
			"A line for every context", "status --all",
		),
		Args:              arguments(0, 1, "at most one directory"),
		ValidArgsFunction: firstOnly(completeFiles),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.complete(args); err != nil {
				return err
			}
			return a.status(cmd.Context(), args, f)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&f.all, "all", false, "give a line for every context")
	flags.BoolVar(&f.allContexts, "all-contexts", false, "look for missing objects in every context")
	flags.BoolVar(&f.noCloud, "no-cloud", false, "do not ask the cloud's API")
	flags.StringVar(&f.principal, "console-principal", "", "EKS: the `ARN` that the browser is signed in as (default: the caller)")
	f.add(cmd, 10*time.Second)
	strictFlag(cmd, &f.strict)
	outputFlag(cmd, &f.output)
	return cmd
}

// complete checks the flags, and puts the principal into the form that EKS uses.
func (f *statusFlags) complete(args []string) error {
	if f.all && (len(args) > 0 || f.allContexts || f.principal != "") {
		return usage("--all checks the contexts alone, and takes no DIR, --all-contexts or --console-principal")
	}
	if f.principal == "" {
		return nil
	}
	principal, err := aws.Principal(f.principal)
	if err != nil {
		return usage("--console-principal: %w", err)
	}
	if f.noCloud {
		return usage("--console-principal is checked in the cloud, which --no-cloud rules out")
	}
	f.principal = principal
	return nil
}

func (a *app) status(ctx context.Context, named []string, f statusFlags) error {
	request, err := a.statusRequest(named, f)
	if err != nil {
		return err
	}
	check := status.Check
	if f.all {
		check = status.CheckAll
	}
	request.Tunnels = a.newTunnels()
	stopProgress := func() {}
	// The progress line would write over a tunnel's question.
	if !request.Contexts.HasTunnels() {
		stopProgress = a.showProgress(request.Pool)
	}
	report := check(ctx, request)
	stopProgress()
	request.Tunnels.Close()

	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case f.output == formatJSON:
		err = printJSON(a.Out, report)
	default:
		err = a.printStatus(report, f.all)
	}
	needsAttention := report.Verdict == status.Disagree || f.strict && !report.IsComplete()
	if err == nil && needsAttention {
		return exit(exitAttention)
	}
	return err
}

func (a *app) statusRequest(named []string, f statusFlags) (status.Request, error) {
	r := status.Request{NoCloud: f.noCloud, AllContexts: f.allContexts, Principal: f.principal, Timeout: f.timeout, Pool: cloud.NewPool()}
	r.FindDefects = doctor.Defects
	if len(named) == 0 && !f.all && stack.HasCode(".") {
		named = []string{"."}
	}
	opener := stack.NewOpener(r.Pool, f.timeout)
	opener.Log = a.log
	locations, reading, err := f.findStacks(opener, named, stack.Search{}, true)
	if err != nil {
		return r, err
	}
	r.Stack = reading
	if len(locations) > 0 {
		r.Dir = locations[0].Dir
		a.notePairing(opener.Open(r.Dir, reading).Pairing())
	} else if reading.Env != "" {
		return r, usage("--env is for a Terraform directory")
	}
	r.Contexts, err = contexts.Load(a.userStore())
	if err != nil {
		return r, err
	}
	if f.all && len(r.Contexts.All()) == 0 {
		return r, problem.New("there are no contexts").Run("kubectl tfctx sync")
	}

	current := a.currentIn(r.Contexts)
	err = checkCurrent(current, r.Contexts.Named(current) != nil)
	if err == nil {
		r.Current = current
	}
	// A stack, or all the contexts, can be checked without a current one.
	if r.Dir != "" || f.all {
		return r, nil
	}
	return r, err
}
