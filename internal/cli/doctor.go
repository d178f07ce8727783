package cli

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/doctor"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
)

type doctorFlags struct {
	stackFlags

	recursive, remote bool
	failOn, output    string
}

func (a *app) doctorCommand() *cobra.Command {
	f := doctorFlags{failOn: string(doctor.Error)}
	cmd := &cobra.Command{
		Use:   "doctor [DIR...]",
		Short: "Say which cluster each provider reaches, and what will go wrong",
		Long: `Read Terraform code, and say which cluster each kubernetes, helm and kubectl
provider reaches and how it is mis-wired. It needs no Terraform, init, state or
network, and runs nothing from the checkout.

A comment "# tfctx:ignore RULE" on or above the line silences a finding.`,
		Example: examples(
			"This directory", "doctor",
			"With the variables that the apply gets", "doctor --var-file prod.tfvars",
			"A repository, for code scanning", "doctor --recursive --fail-on warning -o sarif > tfctx.sarif",
		),
		ValidArgsFunction: completeFiles,
		RunE: func(cmd *cobra.Command, dirs []string) error {
			if len(dirs) == 0 {
				dirs = []string{"."}
			}
			return a.doctor(cmd.Context(), dirs, f)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVarP(&f.recursive, "recursive", "r", false, "check every root and Terragrunt unit below each DIR")
	flags.BoolVar(&f.remote, "remote-state", false, "read remote state too")
	f.add(cmd, 2*time.Minute)
	choiceFlag(cmd, &f.failOn, "fail-on", "", "exit with 3 at this `SEVERITY`", append(plain.Strings(doctor.Severities()), "never")...)
	outputFlag(cmd, &f.output, formatSARIF)
	return cmd
}

// diagnosis is all that is kept of a root.
type diagnosis struct {
	dir       string
	providers []providerJSON
	findings  []doctor.Finding
	// notes say what was not seen. err is for a root or a state that could not be read.
	notes []string
	err   error
}

func (a *app) doctor(ctx context.Context, dirs []string, f doctorFlags) error {
	roots, err := stack.FindDirs(dirs, f.recursive)
	if err != nil {
		return err
	}
	request, err := f.stackRequest(roots, f.remote)
	if err != nil {
		return err
	}
	config, err := a.userStore().Load()
	if err != nil {
		return err
	}
	known, stacks := doctor.NewContexts(config), stack.NewOpener(cloud.NewPool(), f.timeout)
	pool := cloud.NewPool()
	all := cloud.Each(roots, func(dir string) diagnosis {
		d, _ := cloud.Call(ctx, pool, func() (diagnosis, error) { return diagnose(ctx, stacks.Open(dir, request), known), nil }) // it fails only if interrupted
		return d
	})
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}

	failed, report := false, doctorJSON{[]providerJSON{}, []doctor.Finding{}}
	for _, d := range all {
		if d.err != nil {
			failed = true
			a.complain("error", d.err)
		}
		for _, note := range d.notes {
			a.statusf("%s: %s", d.dir, note)
		}
		report.Providers, report.Findings = append(report.Providers, d.providers...), append(report.Findings, d.findings...)
	}
	switch f.output {
	case formatJSON:
		err = printJSON(a.Out, report)
	case formatSARIF:
		err = printJSON(a.Out, newSARIF(report.Findings, a.versionString()))
	default:
		err = a.printDiagnoses(all, report)
	}
	fails := func(finding doctor.Finding) bool {
		return f.failOn != "never" && finding.Severity.AtLeast(doctor.Severity(f.failOn))
	}
	if err == nil && (failed || slices.ContainsFunc(report.Findings, fails)) {
		return exit(exitAttention)
	}
	return err
}

func diagnose(ctx context.Context, s *stack.Stack, known doctor.Contexts) diagnosis {
	dir := s.Name
	root, err := diagnoseStack(ctx, s, known)
	if root == nil {
		return diagnosis{dir: dir, notes: []string{fmt.Sprint("not checked: ", err)}}
	}
	d := diagnosis{dir: dir, findings: root.Findings(), err: err}
	for _, p := range root.Providers {
		d.providers = append(d.providers, newProviderJSON(dir, p))
	}
	if len(root.Unseen) > 0 {
		d.notes = append(d.notes, "not installed, and so not checked: "+problem.All(root.Unseen))
	}
	if root.IsPartial() {
		d.notes = append(d.notes, "it is too large, and was checked only in part")
	}
	return d
}
