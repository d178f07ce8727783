package doctor

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/hcledit"
)

// This file tries some fixes in memory.

// declaration matches new code that a module may have only once, in whichever of its files.
var declaration = pattern(`(?m)^\s*(required_providers|provider\s+")`)

// independent returns the first finding and, up to a number, others like it whose fixes have nothing to do with each other.
func independent(findings []Finding, most int) []Finding {
	var batch []Finding
	isTaken := map[string]bool{}
	for _, f := range findings {
		if len(batch) == most {
			break
		}
		isAlike := f.Rule == findings[0].Rule && f.Severity == findings[0].Severity
		places := placesTouched(f)
		if !isAlike || slices.ContainsFunc(places, func(place string) bool { return isTaken[place] }) {
			continue
		}
		batch = append(batch, f)
		for _, place := range places {
			isTaken[place] = true
		}
	}
	return batch
}

// placesTouched names the lines that a fix changes, and the modules in which it declares something.
func placesTouched(f Finding) []string {
	var places []string
	for _, edit := range f.Edits {
		path := files.RealPath(edit.File)
		for line := edit.Start.Line; line <= edit.End.Line; line++ {
			places = append(places, fmt.Sprint(path, ":", line))
		}
		if declaration().MatchString(edit.Text) {
			places = append(places, filepath.Dir(path))
		}
	}
	return places
}

// keyOfEdits is the same for the findings of several stacks that would make the same change.
func keyOfEdits(f Finding) string {
	var key strings.Builder
	for _, edit := range f.Edits {
		fmt.Fprintf(&key, "%q %d %d %q\n", files.RealPath(edit.File), edit.Offset, edit.Length, edit.Text)
	}
	return key.String()
}

// try keeps the edits of some findings of one rule, or else returns why it has not.
func (m *mender) try(ctx context.Context, stack int, batch []Finding) (refusal string, err error) {
	editsByFile := map[string][]hcledit.Edit{}
	for _, f := range batch {
		for _, edit := range f.Edits {
			path := files.RealPath(edit.File)
			editsByFile[path] = append(editsByFile[path], edit)
		}
	}
	drafts := maps.Clone(m.drafts)
	for path, edits := range editsByFile {
		content, err := m.read(path)
		if err != nil {
			return "", err
		}
		drafts[path], err = hcledit.Apply(content, edits)
		if err != nil {
			return fmt.Sprintf("the fix cannot be applied, as %v", err), nil
		}
	}

	affected := m.stacksReading(slices.Collect(maps.Keys(editsByFile)), stack)
	isChosen := slices.ContainsFunc(batch, func(f Finding) bool { return f.usesContext })
	if isChosen && len(affected) > 1 {
		return sharesContext, nil
	}
	after, err := m.examine(ctx, affected, drafts)
	if err != nil {
		return "", err
	}
	for _, i := range affected {
		harm := harmDone(m.diagnoses[i], after[i], isChosen)
		if harm == "" {
			continue
		}
		if len(batch) == 1 {
			m.harms[keyOfEdits(batch[0])] = harm
		}
		return harm, nil
	}
	if !areGone(batch, m.diagnoses[stack], after[stack]) {
		return "the usual fix does not mend it here, so make the change by hand", nil
	}

	m.drafts = drafts
	for i, d := range after {
		m.diagnoses[i] = d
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
