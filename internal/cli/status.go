package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfctx/kubectl-tfctx/internal/backend"
	"github.com/tfctx/kubectl-tfctx/internal/cloud/aws"
	"github.com/tfctx/kubectl-tfctx/internal/doctor"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/status"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

type statusFlags struct {
	rootFlags

	all, allContexts, noCloud bool
	principal, output         string
}

func (a *app) statusCommand() *cobra.Command {
	f := statusFlags{rootFlags: rootFlags{remote: true, timeout: 10 * time.Second}}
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
	f.add(cmd)
	outputFlag(cmd, &f.output)
	return cmd
}

func (a *app) status(ctx context.Context, dirs []string, f statusFlags) (err error) {
	if len(dirs) == 0 && !f.all && (tfconfig.IsModule(".") || tfconfig.IsUnit(".")) {
		dirs = []string{"."}
	}
	if dirs, err = findRoots(dirs, false); err != nil {
		return problem.New("%w", err).Try("name a Terraform directory")
	}
	o, err := a.newOpener(f.rootFlags, dirs)
	if err != nil {
		return err
	}
	c := &status.Checker{
		Config: o.config, Current: o.config.CurrentContext, Timeout: f.timeout, Pool: o.reader.Pool,
		NoCloud: f.noCloud, AllContexts: f.allContexts, Principal: f.principal,
	}
	if k, ok := a.pinned(); ok {
		c.Current = k.Context
	}
	if err := checkCurrent(c.Current, o.config.Contexts[c.Current] != nil); err != nil {
		if c.Current = ""; len(dirs) == 0 && !f.all {
			return err
		}
	}
	if f.all && len(o.config.Contexts) == 0 {
		return problem.New("there are no contexts").Run("kubectl tfctx sync")
	}

	report := a.check(ctx, c, o, dirs, f.all)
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

func (a *app) check(ctx context.Context, c *status.Checker, o *opener, dirs []string, all bool) *status.Report {
	defer a.showProgress(c.Pool)()
	if all {
		return c.Fleet(ctx)
	}
	var root *doctor.Root
	var err error
	for _, dir := range dirs {
		root, err = o.open(ctx, dir)
		c.Terraform = backend.Command(dir, o.Workspace)
	}
	for _, input := range o.inputs {
		if input.File != "" {
			c.Variables += " " + plain.Shell("-var-file="+input.File)
		} else { // its value may be a secret
			c.Variables += " -var " + plain.Shell(input.Name+"=VALUE")
		}
	}
	return c.Check(ctx, root, err)
}
