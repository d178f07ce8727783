package doctor

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/hcledit"
)

// This file is --fix and --diff. It applies one finding's edits at a time, in memory,
// and keeps them only if every stack that has those files is the better for it.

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

	only      []string
	diagnoses []Diagnosis
	// drafts has the content that each changed file would have, and originals what it has. Both go by real path.
	drafts, originals map[string][]byte
	// stacksOfDir has the indexes of the stacks whose code is in a directory, by its real path.
	stacksOfDir map[string][]int
	// refusals has the reasons for which edits have been tried and thrown away.
	refusals map[attempt]string
}

// attempt names a finding in a way that outlasts the lines that other fixes add.
type attempt struct {
	stack                        int
	rule, file, subject, message string
}

func attemptAt(stack int, f Finding) attempt {
	return attempt{stack: stack, rule: f.Rule, file: f.File, subject: f.Subject, message: f.Message}
}

// Mend works out the fixes for the diagnoses of a request, which have had their settings applied.
// If some rules are named it keeps to those, and only then does it mend notes.
func Mend(ctx context.Context, r Request, diagnoses []Diagnosis, only []string) (Mending, error) {
	m := mender{
		Request:     r,
		only:        only,
		diagnoses:   slices.Clone(diagnoses),
		drafts:      map[string][]byte{},
		originals:   map[string][]byte{},
		stacksOfDir: map[string][]int{},
		refusals:    map[attempt]string{},
	}
	for i, d := range diagnoses {
		for _, dir := range append([]string{d.realDir}, d.codeDirs...) {
			dir = files.RealPath(dir)
			m.stacksOfDir[dir] = append(m.stacksOfDir[dir], i)
		}
	}

	var result Mending
	for i := range diagnoses {
		mended, err := m.mendStack(ctx, i)
		if err != nil {
			return Mending{}, err
		}
		result.Mended = append(result.Mended, mended...)
	}
	m.noteRefusals()
	for _, d := range Merge(m.diagnoses) {
		result.Left = append(result.Left, slices.DeleteFunc(d.Findings, func(f Finding) bool { return !m.isAskedFor(f) })...)
	}
	for _, path := range slices.Sorted(maps.Keys(m.drafts)) {
		result.Changes = append(result.Changes, FileChange{Path: files.Like(".", path), before: m.originals[path], after: m.drafts[path]})
	}
	result.Diagnoses = m.diagnoses
	return result, nil
}

func (m *mender) isAskedFor(f Finding) bool {
	if len(m.only) > 0 {
		return slices.Contains(m.only, f.Rule)
	}
	return f.Severity != Note
}

func (m *mender) mendStack(ctx context.Context, stack int) ([]Finding, error) {
	var mended []Finding
	isUntried := func(f Finding) bool {
		return m.isAskedFor(f) && len(f.Edits) > 0 && m.refusals[attemptAt(stack, f)] == ""
	}
	// A fix may bring another finding to light. The limit would end fixes that undo each other.
	for range len(Rules()) * (len(m.diagnoses[stack].Findings) + 1) {
		next := slices.IndexFunc(m.diagnoses[stack].Findings, isUntried)
		if next < 0 {
			break
		}
		f := m.diagnoses[stack].Findings[next]
		refusal, err := m.try(ctx, stack, f)
		if err != nil {
			return nil, err
		}
		if refusal != "" {
			m.refusals[attemptAt(stack, f)] = refusal
			continue
		}
		mended = append(mended, f)
	}
	return mended, nil
}

// try keeps a finding's edits, or else returns why it has not.
func (m *mender) try(ctx context.Context, stack int, f Finding) (refusal string, err error) {
	editsByFile := map[string][]hcledit.Edit{}
	for _, edit := range f.Edits {
		path := files.RealPath(edit.File)
		editsByFile[path] = append(editsByFile[path], edit)
	}

	drafts := maps.Clone(m.drafts)
	affected := []int{stack}
	for path, edits := range editsByFile {
		content, err := m.read(path)
		if err != nil {
			return "", err
		}
		drafts[path], err = hcledit.Apply(content, edits)
		if err != nil {
			return "the fix cannot be applied, as " + err.Error(), nil
		}
		affected = slices.Concat(affected, m.stacksOfDir[filepath.Dir(path)], m.stacksOfDir[files.RealPath(filepath.Dir(edits[0].File))])
	}
	slices.Sort(affected)
	affected = slices.Compact(affected)

	after, err := m.examine(ctx, affected, drafts)
	if err != nil {
		return "", err
	}
	for n, i := range affected {
		if harm := harmDone(m.diagnoses[i], after[n], f.usesContext); harm != "" {
			return harm, nil
		}
		if i == stack && countOf(after[n], f.Rule, f.Severity) >= countOf(m.diagnoses[i], f.Rule, f.Severity) && !f.hasOtherCause(after[n]) {
			return "the usual fix does not mend it here, so make the change by hand", nil
		}
	}

	m.drafts = drafts
	for n, i := range affected {
		m.diagnoses[i] = after[n]
	}
	return "", nil
}

// read returns a file as the fixes so far have left it.
func (m *mender) read(realPath string) ([]byte, error) {
	if draft, isChanged := m.drafts[realPath]; isChanged {
		return draft, nil
	}
	content, err := files.Disk{}.ReadBytes(realPath)
	m.originals[realPath] = content
	return content, err
}

// examine diagnoses some of the stacks as they would be with some drafts.
func (m *mender) examine(ctx context.Context, stacks []int, drafts map[string][]byte) ([]Diagnosis, error) {
	r := m.Request
	r.Stack.Files = files.Drafts{Contents: drafts}
	r.Locations = nil
	for _, i := range stacks {
		r.Locations = append(r.Locations, m.Locations[i])
	}
	diagnoses, err := Run(ctx, r)
	if err != nil {
		return nil, err
	}
	return diagnoses, ApplySettings(diagnoses)
}

// noteRefusals takes the edits that have been thrown away out of the findings.
func (m *mender) noteRefusals() {
	for stack := range m.diagnoses {
		findings := slices.Clone(m.diagnoses[stack].Findings)
		for i, f := range findings {
			if refusal := m.refusals[attemptAt(stack, f)]; refusal != "" {
				findings[i].Edits = []hcledit.Edit{}
				findings[i].Caution = ""
				findings[i].Manual = refusal
			}
		}
		m.diagnoses[stack].Findings = findings
	}
}
