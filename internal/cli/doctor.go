package cli

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/doctor"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
)

type doctorFlags struct {
	stackFlags

	recursive, allEnvs, remote, strict bool
	failOn, output                     string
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
	flags.BoolVar(&f.remote, "remote-state", false, "read remote state too, and the states that the code reads")
	allEnvsFlag(cmd, &f.allEnvs)
	f.add(cmd, 2*time.Minute)
	choiceFlag(cmd, &f.failOn, "fail-on", "", "exit with 3 at this `SEVERITY`", append(plain.Strings(doctor.Severities()), "never")...)
	strictFlag(cmd, &f.strict)
	outputFlag(cmd, &f.output, formatGitHub, formatSARIF)
	return cmd
}

func (a *app) doctor(ctx context.Context, named []string, f doctorFlags) error {
	request, err := a.doctorRequest(named, f)
	if err != nil {
		return err
	}
	diagnoses, err := doctor.Run(ctx, request)
	if err != nil {
		return err
	}

	needsAttention := false
	for _, d := range diagnoses {
		a.notePairing(d.Pairing)
		if d.Err != nil {
			a.complain("error", d.Err)
		}
		for _, note := range d.NotChecked {
			a.statusf("%s: %s", d.Label, note)
		}
		if d.Err != nil || slices.ContainsFunc(d.Findings, f.failsOn) || f.strict && len(d.Unchecked()) > 0 {
			needsAttention = true
		}
	}
	if err := a.printDiagnoses(diagnoses, f.output); err != nil {
		return err
	}
	if needsAttention {
		return exit(exitAttention)
	}
	return nil
}

func (a *app) doctorRequest(named []string, f doctorFlags) (doctor.Request, error) {
	opener := stack.NewOpener(cloud.NewPool(), f.timeout)
	locations, reading, err := f.findStacks(opener, named, stack.Search{Recursive: f.recursive, AllEnvs: f.allEnvs}, f.remote)
	if err != nil {
		return doctor.Request{}, err
	}
	set, err := contexts.Load(a.userStore())
	if err != nil {
		return doctor.Request{}, err
	}
	return doctor.Request{Opener: opener, Locations: locations, Stack: reading, Contexts: set}, nil
}

func (f doctorFlags) failsOn(finding doctor.Finding) bool {
	return f.failOn != "never" && finding.Severity.AtLeast(doctor.Severity(f.failOn))
}
