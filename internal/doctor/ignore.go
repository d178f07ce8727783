package doctor

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// isIgnored reports whether a comment on a line, or among the comments just above it, silences a rule.
func isIgnored(w *wiring.Wiring, rule string, at hcl.Range) bool {
	// The file has been read before. If it is gone now, it has no comments.
	text, _ := w.Code.Files.ReadText(at.Filename)
	lines := strings.Split(string(text), "\n")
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
