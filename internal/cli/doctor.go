package cli

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/doctor"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
)

type doctorFlags struct {
	stackFlags

	baseline baselineFlags
	fix      fixFlags

	recursive, allEnvs, remote, strict, notes bool
	failOn, output                            string
}

func (a *app) doctorCommand() *cobra.Command {
	f := doctorFlags{failOn: string(doctor.Error)}
	cmd := &cobra.Command{
		Use:   "doctor [DIR...]",
		Short: "Say which cluster each provider reaches, and what will go wrong",
		Long: `Read Terraform code, and say which cluster each kubernetes, helm, kubectl, flux,
argocd and kustomization provider reaches and how it is mis-wired. It needs no
Terraform, init, state or network, and runs nothing from the checkout.

--fix mends what needs no choice. It never guesses a cluster, and moves no object
to another.

A comment "# tfctx:ignore RULE" on or above the line silences a finding, and
.tfctx.yaml can change a rule's severity or turn it off.`,
		Example: examples(
			"This directory", "doctor",
			"With the variables that the apply gets", "doctor --var-file prod.tfvars",
			"See the fixes, then make them", "doctor --diff",
			"", "doctor --fix",
			"A repository, for code scanning", "doctor --recursive --fail-on warning -o sarif > tfctx.sarif",
			"In an old repository: record what is there, then fail only on what is new",
			"doctor --recursive --write-baseline tfctx-baseline.json",
			"", "doctor --recursive --baseline tfctx-baseline.json",
		),
		ValidArgsFunction: completeFiles,
		RunE: func(cmd *cobra.Command, dirs []string) error {
			if err := f.baseline.check(cmd); err != nil {
				return err
			}
			if err := f.fix.check(cmd); err != nil {
				return err
			}
			if len(dirs) == 0 {
				dirs = []string{"."}
			}
			return a.doctor(cmd.Context(), dirs, f)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVarP(&f.recursive, "recursive", "r", false, "check every root module and Terragrunt unit below each DIR")
	flags.BoolVar(&f.remote, "remote-state", false, "read remote state too, and the states that the code reads")
	allEnvsFlag(cmd, &f.allEnvs)
	f.add(cmd, 2*time.Minute)
	choiceFlag(cmd, &f.failOn, "fail-on", "", "exit with 3 at this `SEVERITY`", append(plain.Strings(doctor.Severities()), "never")...)
	strictFlag(cmd, &f.strict)
	flags.BoolVar(&f.notes, "notes", false, "show the notes, which are otherwise only counted")
	f.fix.add(a, cmd)
	f.baseline.add(cmd)
	outputFlag(cmd, &f.output, formatGitHub, formatSARIF)
	return cmd
}

func (a *app) doctor(ctx context.Context, named []string, f doctorFlags) error {
	request, err := a.doctorRequest(named, f)
	if err != nil {
		return err
	}
	diagnoses, err := a.examine(ctx, request, f.fix)
	if err != nil {
		return err
	}
	unmatched, err := a.applyBaseline(diagnoses, f.baseline)
	if err != nil {
		return err
	}

	for _, d := range diagnoses {
		a.notePairing(d.Pairing)
		if d.Err != nil {
			a.complain("error", d.Err)
		}
		for _, note := range d.NotChecked {
			a.statusf("%s: %s", d.Label, note)
		}
	}
	if !f.fix.diff {
		if err := a.printDiagnoses(diagnoses, unmatched, f); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(diagnoses, f.needsAttention) {
		return exit(exitAttention)
	}
	return nil
}

// examine returns the diagnoses as the project's settings have them, after any fixes.
func (a *app) examine(ctx context.Context, request doctor.Request, fix fixFlags) ([]doctor.Diagnosis, error) {
	if err := fix.checkContext(request); err != nil {
		return nil, err
	}
	diagnoses, err := doctor.Run(ctx, request)
	if err != nil {
		return nil, err
	}
	if err := doctor.ApplySettings(a.log, diagnoses); err != nil {
		return nil, err
	}
	if !fix.isAsked() {
		return diagnoses, nil
	}
	return a.mend(ctx, request, diagnoses, fix)
}

func (a *app) doctorRequest(named []string, f doctorFlags) (doctor.Request, error) {
	opener := a.newOpener(f.timeout)
	locations, reading, err := f.findStacks(opener, named, stack.Search{Recursive: f.recursive, AllEnvs: f.allEnvs}, f.remote)
	if err != nil {
		return doctor.Request{}, err
	}
	set, err := contexts.Load(a.userStore())
	if err != nil {
		return doctor.Request{}, err
	}
	return doctor.Request{Opener: opener, Locations: locations, Stack: reading, Contexts: set, Named: named, Context: f.fix.context}, nil
}

func (f doctorFlags) needsAttention(d doctor.Diagnosis) bool {
	if f.strict && len(d.Unchecked()) > 0 {
		return true
	}
	if f.baseline.write != "" {
		return false
	}
	return d.Err != nil || slices.ContainsFunc(d.Findings, f.failsOn)
}

// hides reports whether a finding is only counted. One that fails the run is always shown.
func (f doctorFlags) hides(finding doctor.Finding) bool {
	return finding.Severity == doctor.Note && !f.notes && !f.failsOn(finding)
}

func (f doctorFlags) failsOn(finding doctor.Finding) bool {
	return f.failOn != "never" && finding.Severity.AtLeast(doctor.Severity(f.failOn))
}
