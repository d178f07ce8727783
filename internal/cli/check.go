package cli

import (
	"cmp"
	"context"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfctx/kubectl-tfctx/internal/check"
	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
)

type checkFlags struct {
	stackFlags

	recursive, allEnvs, remote bool
	expect, allow              []string
	dir, output                string
}

func (a *app) checkCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check [PLAN|DIR|-]",
		Short: "Stop an apply before it goes into the wrong cluster",
		Long: `Say which cluster each provider of a plan would reach from here and now, and exit
with 3 if one is not the expected cluster, has moved, is miswired or is not known,
or if the plan replaces a cluster.

It reads a saved plan, what "terraform show -json" prints of one, or a directory.
It runs nothing, and needs no network.`,
		Example: examples(
			"Between plan and apply", "check plan --expect prod",
			"One provider goes elsewhere", "check plan --expect 'prod-*' --expect kubernetes.hub=tools",
			"A comment for a pull request", "check plan -o markdown",
			"A directory, with no plan", "check --env prod",
		),
		Args:              arguments(0, 1, "at most one plan or directory"),
		ValidArgsFunction: firstOnly(completeFiles),
		RunE: func(cmd *cobra.Command, args []string) error {
			input := "."
			if len(args) > 0 {
				input = args[0]
			}
			return a.check(cmd.Context(), input, f)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&f.expect, "expect", nil, "the cluster to expect: a glob on its name, ID, server or context, as `[PROVIDER=]PATTERN` (repeatable)")
	flags.StringSliceVar(&f.allow, "allow", nil, "do not fail for this `CAUSE` (repeatable): "+problem.Choices(check.Causes()))
	completeFlag(cmd, "allow", cobra.FixedCompletions(plain.Strings(check.Causes()), cobra.ShellCompDirectiveNoFileComp))
	flags.StringVar(&f.dir, "dir", "", "the `DIR` that the plan is applied in, and that has its code")
	completeFlag(cmd, "dir", cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs))
	flags.BoolVarP(&f.recursive, "recursive", "r", false, "check every root module and Terragrunt unit below DIR")
	flags.BoolVar(&f.remote, "remote-state", false, "for a directory, read remote state too, and the states that the code reads")
	allEnvsFlag(cmd, &f.allEnvs)
	f.add(cmd, 2*time.Minute)
	outputFlag(cmd, &f.output, formatGitHub, formatMarkdown, formatSARIF)
	return cmd
}

func (a *app) check(ctx context.Context, input string, f checkFlags) error {
	request, err := a.checkRequest(input, f)
	if err != nil {
		return err
	}
	reports, err := check.Run(ctx, request)
	if err != nil {
		return err
	}
	for _, r := range reports {
		a.notePairing(r.Pairing)
	}
	if err := a.printVerdict(reports, f.output); err != nil {
		return err
	}
	if check.Stops(reports) {
		return exit(exitAttention)
	}
	return nil
}

func (a *app) checkRequest(input string, f checkFlags) (check.Request, error) {
	request := check.Request{Expect: f.expect}
	for _, item := range f.expect {
		if err := check.ValidateItem(item); err != nil {
			return request, usage("--expect: %w", err)
		}
	}
	for _, word := range f.allow {
		if !slices.Contains(check.Causes(), check.Cause(word)) {
			return request, usage("--allow takes %s", problem.Choices(check.Causes()))
		}
		request.Allow = append(request.Allow, check.Cause(word))
	}

	opener := a.newOpener(f.timeout)
	opener.Stdin = a.In
	var err error
	if opener.Open(input, stack.Request{}).Kind == stack.Directory {
		request.Stacks, err = f.directories(opener, input)
	} else {
		request.Stacks, err = f.plan(opener, input)
	}
	if err != nil {
		return request, err
	}
	request.Contexts, err = contexts.Load(a.userStore())
	return request, err
}

func (f checkFlags) directories(opener *stack.Opener, dir string) ([]func() (*stack.Stack, error), error) {
	if f.dir != "" {
		return nil, usage("--dir is for a plan, and %s is a directory", dir)
	}
	locations, reading, err := f.findStacks(opener, []string{dir}, stack.Search{Recursive: f.recursive, AllEnvs: f.allEnvs}, f.remote)
	opener.KeepStates()
	var stacks []func() (*stack.Stack, error)
	for _, l := range locations {
		stacks = append(stacks, func() (*stack.Stack, error) { return opener.OpenAt(l, reading), nil })
	}
	return stacks, err
}

func (f checkFlags) plan(opener *stack.Opener, path string) ([]func() (*stack.Stack, error), error) {
	if f.recursive || f.allEnvs || f.remote || len(f.request.BackendConfig) > 0 {
		return nil, usage("--recursive, --all-envs, --remote-state and --backend-config are for a directory; a plan has its own state")
	}
	if f.dir != "" && opener.Open(f.dir, stack.Request{}).Kind != stack.Directory {
		return nil, problem.New("--dir: %s is not a directory", f.dir).Try("name the one that the plan was made in")
	}
	reading, err := f.stackRequest(opener.Log, false)
	if err != nil {
		return nil, err
	}
	reading.KeepsType = check.KeepsType
	open := func() (*stack.Stack, error) { return opener.OpenPlan(path, f.dir, reading) }
	return []func() (*stack.Stack, error){open}, stack.CheckVariableFiles(reading.Variables, []string{cmp.Or(f.dir, ".")})
}

func (a *app) printVerdict(reports []check.Report, format string) error {
	var text string
	switch format {
	case formatJSON:
		return printJSON(a.Out, newCheckJSON(reports))
	case formatSARIF:
		return printJSON(a.Out, newSARIF(causeRules(), findingsOfReports(reports), a.versionString()))
	case formatGitHub:
		text = annotations(findingsOfReports(reports)) + noticesOfReports(reports)
	case formatMarkdown:
		text = checkMarkdown(reports)
	default:
		text = checkText(reports, wantsColour(a.Out))
	}
	_, err := io.WriteString(a.Out, text)
	return err
}
