package doctor

import (
	"context"
	"maps"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/hcledit"
)

// This file is --fix and --diff. It applies the findings' edits in memory,
// and keeps them only if no stack that has those files is the worse for it.

// Mending is what the fixes would do. Nothing has been written.
type Mending struct {
	// Mended has the findings whose edits are in the changes, and Left those that a person has to see to.
	Mended, Left []Finding
	// Changes is in order of the files' paths.
	Changes []FileChange
	// Diagnoses are of the code as it would be afterwards.
	Diagnoses []Diagnosis
}

type mender struct {
	Request

	only []string
	// diagnoses has those of the request, and then those of the other stacks.
	diagnoses []Diagnosis
	others    Request
	// stacksOfPath has the indexes of the stacks that read a directory or link to a file, by its real path.
	stacksOfPath map[string][]int

	// drafts has the content that each changed file would have, and originals what it has. Both go by real path.
	drafts, originals map[string][]byte
	mended            []Finding
	// refusals has the reasons for which fixes have been tried and thrown away.
	refusals map[attempt]string
	// harms has the same by the edits, which the stacks that share a file need not each try.
	harms map[string]string
}

// attempt names a finding in a way that outlasts the lines that other fixes add.
type attempt struct {
	stack                        int
	rule, file, subject, message string
}

func attemptAt(stack int, f Finding) attempt {
	return attempt{stack: stack, rule: f.Rule, file: f.File, subject: f.Subject, message: f.Message}
}

// mostPasses bounds how often the fixes of a stack, or of the whole run, are gone through. It would end fixes that undo each other.
const mostPasses = 20

// Mend works out the fixes for the diagnoses of a request, which have had their settings applied.
// If some rules are named it keeps to those, and only then does it mend notes.
func Mend(ctx context.Context, r Request, diagnoses []Diagnosis, only []string) (Mending, error) {
	m := mender{Request: r, only: only, diagnoses: slices.Clone(diagnoses), drafts: map[string][]byte{}, originals: map[string][]byte{}}
	hasFix := func(d Diagnosis) bool { return slices.ContainsFunc(d.Findings, m.isFixable) }
	if !slices.ContainsFunc(diagnoses, hasFix) {
		return m.result(), nil
	}
	if err := m.addOtherStacks(ctx); err != nil {
		return Mending{}, err
	}

	// One fix may clear the way for another that was refused, and a second run must find nothing to do.
	for range mostPasses {
		mendedBefore := len(m.mended)
		m.refusals = map[attempt]string{}
		m.harms = map[string]string{}
		for stack := range diagnoses {
			if err := m.mendStack(ctx, stack); err != nil {
				return Mending{}, err
			}
		}
		if len(m.mended) == mendedBefore {
			break
		}
	}
	return m.result(), nil
}

func (m *mender) isAskedFor(f Finding) bool {
	if len(m.only) > 0 {
		return slices.Contains(m.only, f.Rule)
	}
	return f.Severity != Note
}

func (m *mender) isFixable(f Finding) bool { return m.isAskedFor(f) && len(f.Edits) > 0 }

func (m *mender) mendStack(ctx context.Context, stack int) error {
	// A stack is examined anew after each trial, so fixes go together as far as they can.
	batchSize := len(m.diagnoses[stack].Findings)
	for range mostPasses * (len(m.diagnoses[stack].Findings) + 1) {
		batch := independent(m.untried(stack), batchSize)
		if len(batch) == 0 {
			break
		}
		refusal, err := m.try(ctx, stack, batch)
		switch {
		case err != nil:
			return err
		case refusal == "":
			m.mended = append(m.mended, batch...)
			batchSize = 2 * len(batch)
		case len(batch) > 1:
			batchSize = len(batch) / 2
		default:
			m.refusals[attemptAt(stack, batch[0])] = refusal
		}
	}
	return nil
}

// untried returns the findings of a stack whose fixes have not been refused.
func (m *mender) untried(stack int) []Finding {
	var untried []Finding
	for _, f := range m.diagnoses[stack].Findings {
		if !m.isFixable(f) || m.refusals[attemptAt(stack, f)] != "" {
			continue
		}
		if harm := m.harms[keyOfEdits(f)]; harm != "" {
			m.refusals[attemptAt(stack, f)] = harm
			continue
		}
		untried = append(untried, f)
	}
	return untried
}

func (m *mender) result() Mending {
	result := Mending{Mended: m.mended}
	for stack := range m.Locations {
		result.Diagnoses = append(result.Diagnoses, m.withRefusals(stack))
	}
	for _, d := range Merge(result.Diagnoses) {
		result.Left = append(result.Left, slices.DeleteFunc(d.Findings, func(f Finding) bool { return !m.isAskedFor(f) })...)
	}
	for _, path := range slices.Sorted(maps.Keys(m.drafts)) {
		result.Changes = append(result.Changes, FileChange{Path: files.Like(".", path), before: m.originals[path], after: m.drafts[path]})
	}
	return result
}

// withRefusals returns a stack's diagnosis without the edits that have been thrown away.
func (m *mender) withRefusals(stack int) Diagnosis {
	d := m.diagnoses[stack]
	d.Findings = slices.Clone(d.Findings)
	for i, f := range d.Findings {
		if refusal := m.refusals[attemptAt(stack, f)]; refusal != "" {
			d.Findings[i].Edits = []hcledit.Edit{}
			d.Findings[i].Caution = ""
			d.Findings[i].Manual = refusal
		}
	}
	return d
}
