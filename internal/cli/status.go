package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/cloud/aws"
	"github.com/tfctx/kubectl-tfctx/internal/doctor"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
	"github.com/tfctx/kubectl-tfctx/internal/status"
)

type statusFlags struct {
	stackFlags

	all, allContexts, noCloud bool
	principal, output         string
}

func (a *app) statusCommand() *cobra.Command {
	var f statusFlags
	cmd := &cobra.Command{
		Use:   "status [DIR]",
		Short: "Check that Terraform, kubectl and the cloud see the same cluster",
		Long: `Ask the live systems whether the providers in a Terraform directory, kubectl's
current context and the cloud's API mean the same cluster, and whether the objects
in state are there. Outside such a directory, check the current context.

It only reads, and logs in only through your contexts. It exits with 3 if they disagree.`,
		Example: examples(
			"Terraform says that it applied; where did it go?", "status --all-contexts",
			"Why is the EKS console empty?", "status --console-principal arn:aws:iam::123456789012:role/viewer",
			"A line for every context", "status --all",
		),
		Args:              arguments(0, 1, "at most one directory"),
		ValidArgsFunction: firstOnly(completeFiles),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if f.all && (len(args) > 0 || f.allContexts || f.principal != "") {
				return usage("--all checks the contexts alone, and takes no DIR, --all-contexts or --console-principal")
			}
			if f.principal != "" {
				if f.principal, err = aws.Principal(f.principal); err != nil {
					return usage("--console-principal: %w", err)
				} else if f.noCloud {
					return usage("--console-principal is checked in the cloud, which --no-cloud rules out")
				}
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
	outputFlag(cmd, &f.output)
	return cmd
}

func (a *app) status(ctx context.Context, dirs []string, f statusFlags) (err error) {
	if len(dirs) == 0 && !f.all && stack.HasCode(".") {
		dirs = []string{"."}
	}
	if dirs, err = stack.FindDirs(dirs, false); err != nil {
		return problem.New("%w", err).Try("name a Terraform directory")
	}
	request, err := f.stackRequest(dirs, true)
	if err != nil {
		return err
	}
	config, err := a.userStore().Load()
	if err != nil {
		return err
	}
	c := &status.Checker{
		Config: config, Current: config.CurrentContext, Timeout: f.timeout, Pool: cloud.NewPool(),
		NoCloud: f.noCloud, AllContexts: f.allContexts, Principal: f.principal,
	}
	if k, ok := a.pinned(); ok {
		c.Current = k.Context
	}
	if err := checkCurrent(c.Current, config.Contexts[c.Current] != nil); err != nil {
		if c.Current = ""; len(dirs) == 0 && !f.all {
			return err
		}
	}
	if f.all && len(config.Contexts) == 0 {
		return problem.New("there are no contexts").Run("kubectl tfctx sync")
	}

	report := a.check(ctx, c, request, dirs, f.all)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case f.output == formatJSON:
		err = printJSON(a.Out, report)
	default:
		err = a.printStatus(report, f.all)
	}
	if err == nil && report.Verdict == status.Disagree {
		return exit(exitAttention)
	}
	return err
}

func (a *app) check(ctx context.Context, c *status.Checker, request stack.Request, dirs []string, all bool) *status.Report {
	defer a.showProgress(c.Pool)()
	if all {
		return c.Fleet(ctx)
	}
	var root *doctor.Root
	var err error
	for _, dir := range dirs {
		s := stack.NewOpener(c.Pool, c.Timeout).Open(dir, request)
		root, err = diagnoseStack(ctx, s, doctor.NewContexts(c.Config))
		c.Terraform, c.Variables = s.Command(), s.VariableFlags()
	}
	return c.Check(ctx, root, err)
}
