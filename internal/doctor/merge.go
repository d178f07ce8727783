package doctor

import (
	"cmp"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/hcledit"
)

// sharedFault is the same for the findings that several stacks have in one piece of code.
// It leaves out the message, which may have a stack's own values in it.
type sharedFault struct {
	rule, realFile, subject string
	line                    int
	severity                Severity
}

// NameStacks sets Stacks in the first finding of each fault, to the labels of all
// the stacks that have it. The findings that repeat it stay, with no Stacks.
// It changes the diagnoses in place.
func NameStacks(diagnoses []Diagnosis) {
	for _, group := range groupByFault(diagnoses) {
		group.findings[0].Stacks = group.labels
	}
}

// Merge returns a copy of the diagnoses in which each fault is left only with the
// first stack that has it, and names all that do.
func Merge(diagnoses []Diagnosis) []Diagnosis {
	merged := slices.Clone(diagnoses)
	for i := range merged {
		merged[i].Findings = nil
	}
	for _, group := range groupByFault(diagnoses) {
		first := &merged[group.firstStack]
		first.Findings = append(first.Findings, group.asOne())
	}
	return merged
}

// faultGroup has the findings of one fault, and the labels of their stacks.
type faultGroup struct {
	findings []*Finding
	labels   []string
	// firstStack is the index of the first diagnosis that has the fault, and lastStack of the last.
	firstStack, lastStack int
}

// groupByFault returns the groups in the order of their first findings.
func groupByFault(diagnoses []Diagnosis) []*faultGroup {
	var all []*faultGroup
	byFault := map[sharedFault][]*faultGroup{}
	for stackIndex, d := range diagnoses {
		for i := range d.Findings {
			f := &d.Findings[i]
			key := sharedFault{rule: f.Rule, realFile: files.RealPath(f.File), subject: f.Subject, line: f.Line, severity: f.Severity}
			// Two findings of one stack are two faults, even on one line.
			groupIndex := slices.IndexFunc(byFault[key], func(g *faultGroup) bool { return g.lastStack != stackIndex })
			if groupIndex < 0 {
				newGroup := &faultGroup{firstStack: stackIndex}
				all = append(all, newGroup)
				groupIndex = len(byFault[key])
				byFault[key] = append(byFault[key], newGroup)
			}
			group := byFault[key][groupIndex]
			group.findings = append(group.findings, f)
			group.labels = append(group.labels, d.Label)
			group.lastStack = stackIndex
		}
	}
	return all
}

// asOne returns the finding that stands for the whole group.
func (g *faultGroup) asOne() Finding {
	one := *g.findings[0]
	one.Stacks = g.labels
	fixDiffers := slices.ContainsFunc(g.findings, func(f *Finding) bool { return f.Fix != one.Fix })
	messageDiffers := slices.ContainsFunc(g.findings, func(f *Finding) bool { return f.Message != one.Message })
	if slices.ContainsFunc(g.findings, func(f *Finding) bool { return !slices.EqualFunc(f.Edits, one.Edits, isSameChange) }) {
		one.Edits = nil
		one.Manual = cmp.Or(one.Manual, "the stacks that share this code need different fixes, so choose one that suits them all")
	}
	if messageDiffers {
		one.Message += " (This is for " + g.labels[0] + "; the details differ between the stacks.)"
	}
	if fixDiffers {
		// One stack's fix, put into shared code, could send the others to its cluster.
		one.Fix = ""
		one.Advice += " The code for that differs between the stacks: run doctor on one to see it."
	}
	return one
}

// isSameChange compares two edits, though two stacks may spell the path of one file differently.
func isSameChange(a, b hcledit.Edit) bool {
	a.File = files.RealPath(a.File)
	b.File = files.RealPath(b.File)
	return a == b
}
