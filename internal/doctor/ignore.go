package doctor

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfctx/kubectl-tfctx/internal/files"
)

// ignored reports whether a comment on one of some lines, or among those just above, silences a rule.
func ignored(rule string, places ...hcl.Range) bool {
	for _, at := range places {
		text, _ := files.ReadText(at.Filename) // it has been read before
		lines := strings.Split(string(text), "\n")
		for n := min(at.Start.Line, len(lines)); n > 0; n-- {
			line := strings.TrimSpace(lines[n-1])
			if n < at.Start.Line && !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "//") {
				break
			}
			if _, rules, ok := strings.Cut(line, "tfctx:ignore "); ok && slices.Contains(strings.Fields(strings.ReplaceAll(rules, ",", " ")), rule) {
				return true
			}
		}
	}
	return false
}
