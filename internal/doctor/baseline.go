package doctor

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/files"
)

// Baseline is the findings that a team knows of, and does not want to fail on yet.
type Baseline struct {
	// Path is that of its file, as the user gave it.
	Path    string
	Entries []BaselineEntry
}

// BaselineEntry is one known finding of one stack. It has no line and no message,
// because those change with the layout and the machine, and a message may quote a value.
type BaselineEntry struct {
	Root     string   `json:"root"`
	Env      string   `json:"env,omitempty"`
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	File     string   `json:"file"`
	Subject  string   `json:"subject,omitempty"`
}

// NewBaseline returns the baseline that has every finding of some diagnoses, for a file at a path.
func NewBaseline(path string, diagnoses []Diagnosis) Baseline {
	b := Baseline{Path: path, Entries: []BaselineEntry{}}
	top := b.top(diagnoses)
	for _, d := range diagnoses {
		b.Entries = append(b.Entries, d.baselineEntries(top)...)
	}
	slices.SortFunc(b.Entries, compareBaselineEntries)
	return b
}

func compareBaselineEntries(a, b BaselineEntry) int {
	return cmp.Or(
		cmp.Compare(a.Root, b.Root),
		cmp.Compare(a.Env, b.Env),
		cmp.Compare(a.Rule, b.Rule),
		cmp.Compare(a.File, b.File),
		cmp.Compare(a.Subject, b.Subject),
		cmp.Compare(a.Severity.level(), b.Severity.level()),
	)
}

// top returns the directory that the entries' paths start in. It is the baseline's
// own, so that the paths hold in any clone. A baseline that is kept in no
// repository does not move with the code, and takes the top of the code's.
func (b Baseline) top(diagnoses []Diagnosis) string {
	dir := filepath.Dir(files.RealPath(b.Path))
	if files.RepositoryOf(dir) != "" || len(diagnoses) == 0 {
		return dir
	}
	return cmp.Or(files.RepositoryOf(diagnoses[0].realDir), dir)
}

// baselineEntries returns an entry for each finding, in the same order.
func (d Diagnosis) baselineEntries(top string) []BaselineEntry {
	var entries []BaselineEntry
	for _, f := range d.Findings {
		entries = append(entries, BaselineEntry{
			Root:     portablePath(top, d.realDir),
			Env:      d.Env,
			Rule:     f.Rule,
			Severity: f.Severity,
			File:     portablePath(top, f.File),
			Subject:  f.Subject,
		})
	}
	return entries
}

// terragruntCacheHashes matches the two folders of a cache whose names differ between clones.
var terragruntCacheHashes = regexp.MustCompile(`\.terragrunt-cache/[^/]+/[^/]+/`)

// portablePath returns a path from top that is the same in every clone and on every system.
func portablePath(top, file string) string {
	realFile := files.RealPath(file)
	relative, err := filepath.Rel(top, realFile)
	if err != nil {
		// On Windows, no relative path leads to another drive.
		relative = realFile
	}
	return terragruntCacheHashes.ReplaceAllString(filepath.ToSlash(relative), ".terragrunt-cache/")
}

// covers reports whether an entry of the baseline stands for a finding of the same stack.
func (e BaselineEntry) covers(found BaselineEntry) bool {
	if e.Rule != found.Rule || e.Subject != found.Subject || !e.Severity.AtLeast(found.Severity) {
		return false
	}
	if e.Subject == "" {
		return e.File == found.File
	}
	// A subject is unique in its module, so its block may move between the module's files.
	return path.Dir(e.File) == path.Dir(found.File)
}
