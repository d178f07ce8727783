package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/doctor"
)

// summariseDiagnoses never reads as a clean bill unless
// everything was checked and nothing was silenced.
func summariseDiagnoses(report doctorJSON) string {
	found := countFindings(report.Findings)
	summary := cmp.Or(found, "no findings")
	if len(report.Unchecked) > 0 {
		summary = cmp.Or(found, "nothing found") + ", and " + count(len(report.Unchecked), "thing") + " not checked"
	}
	if silenced := countSilenced(report.Silenced); silenced != "" {
		summary += "; silenced: " + silenced
	}
	return summary
}

// countFindings returns such as "1 error, 2 notes", or "".
func countFindings(findings []doctor.Finding) string {
	bySeverity := map[doctor.Severity]int{}
	for _, f := range findings {
		bySeverity[f.Severity]++
	}
	var counts []string
	for _, severity := range slices.Backward(doctor.Severities()) {
		if n := bySeverity[severity]; n > 0 {
			counts = append(counts, count(n, string(severity)))
		}
	}
	return strings.Join(counts, ", ")
}

// countSilenced returns such as "1 by settings, 2 by comments", or "".
func countSilenced(s doctor.Silenced) string {
	var counts []string
	if s.BySettings > 0 {
		counts = append(counts, fmt.Sprint(s.BySettings, " by settings"))
	}
	if s.ByBaseline > 0 {
		counts = append(counts, fmt.Sprint(s.ByBaseline, " by the baseline"))
	}
	if s.ByComments > 0 {
		counts = append(counts, fmt.Sprint(s.ByComments, " by comments"))
	}
	return strings.Join(counts, ", ")
}
