package cli

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfctx/kubectl-tfctx/internal/doctor"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// fixFlags are those of doctor that mend what it finds.
type fixFlags struct {
	write, diff bool
	only        []string
	context     string
}

func (f *fixFlags) add(a *app, cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.diff, "diff", false, "print what --fix would change, and write nothing")
	flags.BoolVar(&f.write, "fix", false, "mend the errors and warnings that need no choice")
	flags.StringSliceVar(&f.only, "only", nil, "mend only the findings of this `RULE`, its notes too (repeatable)")
	flags.StringVar(&f.context, "context", "", "where a fix needs a cluster to be chosen, take that of this `NAME`")

	var rules []string
	for _, rule := range doctor.Rules() {
		rules = append(rules, rule.Name)
	}
	completeFlag(cmd, "only", completeList(rules))
	completeFlag(cmd, "context", a.completeContexts(a.userStore, false))
}

func (f fixFlags) isAsked() bool { return f.write || f.diff }

func (f fixFlags) check(cmd *cobra.Command) error {
	given := cmd.Flags().Changed
	switch {
	case f.write && f.diff:
		return usage("--fix and --diff exclude each other: --diff shows what --fix would do")
	case !f.isAsked() && (given("only") || given("context")):
		return usage("--only and --context go with --fix or --diff")
	case f.diff && (given("output") || given("write-baseline")):
		return usage("--diff prints only a diff; without it, -o json has each finding's edits")
	case given("only") && len(f.only) == 0 || given("context") && f.context == "":
		return usage("--only and --context each take a name")
	}
	for _, rule := range f.only {
		if err := doctor.CheckRuleName(rule); err != nil {
			return usageError{err}
		}
	}
	return nil
}

// checkContext refuses a context that the user does not have, or that would be given to several stacks.
func (f fixFlags) checkContext(r doctor.Request) error {
	if f.context == "" {
		return nil
	}
	if len(r.Locations) > 1 {
		return usage("--context chooses the cluster of one stack, and there are %d", len(r.Locations))
	}
	if r.Contexts.Named(f.context) == nil {
		return problem.New("there is no context %q", f.context).Try("to see yours, run: kubectl tfctx list")
	}
	return nil
}

// mend writes the fixes or prints them. It returns the diagnoses of the files as they are afterwards.
func (a *app) mend(ctx context.Context, r doctor.Request, diagnoses []doctor.Diagnosis, f fixFlags) ([]doctor.Diagnosis, error) {
	mending, err := doctor.Mend(ctx, r, diagnoses, f.only)
	if err != nil {
		return nil, err
	}
	verb := "would mend"
	if f.write {
		verb = "mended"
		diagnoses = mending.Diagnoses
		err = mending.Write()
	} else {
		err = a.printDiffs(mending)
	}
	if err != nil {
		return nil, err
	}

	for _, finding := range mending.Mended {
		a.statusf("%s: %s %s of %s", finding.File, verb, finding.Rule, finding.Subject)
		if finding.Caution != "" {
			a.statusf("  note that %s", finding.Caution)
		}
	}
	for _, finding := range mending.Left {
		a.statusf("%s: left %s: %s", finding.File, strings.TrimSuffix(finding.Rule+" of "+finding.Subject, " of "), finding.Manual)
	}
	a.statusf("%s %s in %s, and %d left to you", verb, count(len(mending.Mended), "finding"), count(len(mending.Changes), "file"), len(mending.Left))
	return diagnoses, nil
}

func (a *app) printDiffs(mending doctor.Mending) error {
	base := mending.DiffBase()
	if base != "." {
		a.statusf("the diff's paths start from %s, so apply it there", base)
	}
	for _, change := range mending.Changes {
		diff, applies := change.Diff(base)
		shown := withoutControls(diff)
		if _, err := io.WriteString(a.Out, shown); err != nil {
			return err
		}
		if !applies || shown != diff {
			a.statusf("%s: the diff hides what may be secret or unprintable, so use --fix to apply it", change.Path)
		}
	}
	return nil
}

// withoutControls keeps the tabs, the line endings and the byte order mark, which a patch needs.
func withoutControls(diff string) string {
	var out strings.Builder
	for line := range strings.Lines(diff) {
		text := strings.TrimRight(line, "\r\n")
		for _, c := range text {
			if c == '\t' || c == '\ufeff' {
				out.WriteRune(c)
			} else {
				out.WriteString(plain.Text(string(c)))
			}
		}
		out.WriteString(line[len(text):])
	}
	return out.String()
}

// suggestFix says how many of the findings that are shown have edits.
func (a *app) suggestFix(findings []doctor.Finding) {
	cannotBeMended := func(f doctor.Finding) bool { return len(f.Edits) == 0 || f.Severity == doctor.Note }
	if n := len(slices.DeleteFunc(slices.Clone(findings), cannotBeMended)); n > 0 {
		a.statusf("--fix can mend %s; --diff shows how", count(n, "finding"))
	}
}
