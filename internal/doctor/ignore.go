package doctor

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// sourceLines reads each file of a stack's code once, however many findings it has.
type sourceLines struct {
	wiring *wiring.Wiring
	byFile map[string][]string
}

func (s sourceLines) of(file string) []string {
	if s.byFile[file] == nil {
		// The file has been read before. If it is gone now, it has no comments.
		text, _ := s.wiring.Code.Files.ReadText(file)
		s.byFile[file] = strings.Split(string(text), "\n")
	}
	return s.byFile[file]
}

// silence reports whether a comment at a finding, or at the block that it is about, silences it.
func (s sourceLines) silence(f Finding) bool {
	isIgnoredAt := func(at hcl.Range) bool { return s.isIgnored(f.Rule, at) }
	return isIgnoredAt(f.at) || slices.ContainsFunc(f.around, isIgnoredAt)
}

// isIgnored reports whether a comment on a line, or among the comments just above it, silences a rule.
func (s sourceLines) isIgnored(rule string, at hcl.Range) bool {
	lines := s.of(at.Filename)
	for number := min(at.Start.Line, len(lines)); number > 0; number-- {
		line := strings.TrimSpace(lines[number-1])
		isComment := strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//")
		if number < at.Start.Line && !isComment {
			return false
		}
		_, listed, _ := strings.Cut(line, "tfctx:ignore ")
		if slices.Contains(strings.Fields(strings.ReplaceAll(listed, ",", " ")), rule) {
			return true
		}
	}
	return false
}
