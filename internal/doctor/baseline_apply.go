package doctor

import (
	"path/filepath"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/files"
)

// trackedEntry is an entry of a baseline, with what one run has learnt of it.
type trackedEntry struct {
	BaselineEntry

	// isChecked is set once its stack has been examined, and isMatched once it has covered a finding.
	isChecked, isMatched bool
}

// entriesByEnv has the entries of one root, by their environments.
type entriesByEnv map[string][]*trackedEntry

// Apply takes the known findings out of the diagnoses, in place. It returns the
// entries that no longer match anything. An entry of a stack that was not
// examined is not among those, unless its directory is gone.
func (b Baseline) Apply(diagnoses []Diagnosis) (unmatched []BaselineEntry) {
	var all []*trackedEntry
	byRoot := map[string]entriesByEnv{}
	for _, entry := range slices.SortedFunc(slices.Values(b.Entries), compareBaselineEntries) {
		tracked := &trackedEntry{BaselineEntry: entry}
		all = append(all, tracked)
		if byRoot[entry.Root] == nil {
			byRoot[entry.Root] = entriesByEnv{}
		}
		byRoot[entry.Root][entry.Env] = append(byRoot[entry.Root][entry.Env], tracked)
	}

	top := b.top(diagnoses)
	for i := range diagnoses {
		d := &diagnoses[i]
		d.dropKnownFindings(byRoot[portablePath(top, d.realDir)], top)
	}

	for _, entry := range all {
		if entry.isMatched {
			continue
		}
		isGone := !files.Exists(files.Under(top, filepath.FromSlash(entry.Root)))
		if entry.isChecked || isGone {
			unmatched = append(unmatched, entry.BaselineEntry)
		}
	}
	return unmatched
}

func (d *Diagnosis) dropKnownFindings(ofRoot entriesByEnv, top string) {
	found := d.baselineEntries(top)
	isKnown := make([]bool, len(found))
	for env, entries := range ofRoot {
		// A root has a stack for each environment in a fresh clone, and a single one
		// with no name once it is initialised. One baseline has to serve both.
		if env == d.Env || env == "" || d.Env == "" {
			matchEntries(entries, found, isKnown)
		}
	}
	for _, entry := range ofRoot[d.Env] {
		entry.isChecked = d.Err == nil && !d.hasSyntaxError
	}

	var kept []Finding
	for i, f := range d.Findings {
		if isKnown[i] {
			d.Silenced.ByBaseline++
		} else {
			kept = append(kept, f)
		}
	}
	d.Findings = kept
}

// matchEntries sets isKnown for the findings that the entries cover. An entry
// covers one finding at most, so that a second fault of its kind is new.
func matchEntries(entries []*trackedEntry, found []BaselineEntry, isKnown []bool) {
	unused := slices.Clone(entries)
	for i, finding := range found {
		match := slices.IndexFunc(unused, func(entry *trackedEntry) bool { return entry.covers(finding) })
		if match < 0 {
			continue
		}
		isKnown[i] = true
		unused[match].isMatched = true
		unused = slices.Delete(unused, match, match+1)
	}
}
