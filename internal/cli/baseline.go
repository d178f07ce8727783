package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfctx/kubectl-tfctx/internal/doctor"
)

// baselineFlags have the path of a baseline to read, or of one to write.
type baselineFlags struct{ read, write string }

func (f *baselineFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.read, "baseline", "", "leave out the findings that --write-baseline has recorded in this `FILE`")
	cmd.Flags().StringVar(&f.write, "write-baseline", "", "record today's findings in this `FILE`, for --baseline")
}

func (f baselineFlags) check(cmd *cobra.Command) error {
	reads := cmd.Flags().Changed("baseline")
	writes := cmd.Flags().Changed("write-baseline")
	switch {
	case reads && writes:
		return usage("--baseline and --write-baseline exclude each other")
	case reads && (f.read == "" || f.read == "-"):
		return usage("--baseline takes the name of a file")
	case writes && (f.write == "" || f.write == "-"):
		return usage("--write-baseline takes the name of a file")
	default:
		return nil
	}
}

// applyBaseline takes the known findings out of the diagnoses, and returns the
// entries that match nothing. A baseline that has just been written knows them all.
func (a *app) applyBaseline(diagnoses []doctor.Diagnosis, f baselineFlags) ([]doctor.BaselineEntry, error) {
	if f.write != "" {
		baseline := doctor.NewBaseline(f.write, diagnoses)
		if err := baseline.Write(); err != nil {
			return nil, err
		}
		a.statusf("wrote %s to %s", count(len(baseline.Entries), "finding"), f.write)
		return baseline.Apply(diagnoses), nil
	}
	if f.read == "" {
		return nil, nil
	}

	baseline, err := doctor.ReadBaseline(f.read)
	if err != nil {
		return nil, err
	}
	unmatched := baseline.Apply(diagnoses)
	a.noteUnmatched(f.read, unmatched)
	return unmatched, nil
}

func (a *app) noteUnmatched(path string, unmatched []doctor.BaselineEntry) {
	if len(unmatched) == 0 {
		return
	}
	a.statusf("%s has %s that nothing matches any more; --write-baseline drops such entries", path, count(len(unmatched), "finding"))
	for _, entry := range unmatched {
		root := entry.Root
		if entry.Env != "" {
			root += " (env " + entry.Env + ")"
		}
		place := strings.TrimPrefix(entry.Subject+" in "+entry.File, " in ")
		a.statusf("  %s: %s [%s] %s", root, entry.Severity, entry.Rule, place)
	}
}
