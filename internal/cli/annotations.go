package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/check"
	"github.com/tfctx/kubectl-tfctx/internal/doctor"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
)

const formatGitHub = "github"

// annotations writes findings as the commands by which a step of GitHub Actions marks lines of code.
func annotations(findings []doctor.Finding) string {
	levels := map[doctor.Severity]string{doctor.Error: "error", doctor.Warning: "warning", doctor.Note: "notice"}
	var out strings.Builder
	for _, f := range findings {
		path, _ := pathInCheckout(f.File, cmp.Or(os.Getenv("GITHUB_WORKSPACE"), "."))
		title := annotationProperty("tfctx: " + f.Rule)
		fmt.Fprintf(&out, "::%s file=%s,line=%d,title=%s::%s\n", levels[f.Severity], annotationProperty(path), f.Line, title, annotationText(messageWithStacks(f)+"\n"+f.Advice))
	}
	return out.String()
}

// noticesOfReports says where each provider goes, what was not checked, and the verdict.
func noticesOfReports(reports []check.Report) string {
	var out strings.Builder
	for _, r := range reports {
		for _, p := range r.Providers {
			lines := []string{r.Label + ": " + p.Address + " reaches " + describeCheckedTarget(p.Target), describeCounts(p.Counts), p.Note}
			out.WriteString(notice(strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")))
		}
		for _, message := range r.Unchecked {
			out.WriteString(notice(r.Label + ": not checked: " + message))
		}
	}
	verdict, summary := verdictOf(reports)
	return out.String() + notice("verdict: "+verdict+" ("+summary+")")
}

func notice(text string) string { return "::notice title=tfctx::" + annotationText(text) + "\n" }

// annotationText keeps a message on its line, so that no part of it is taken for another command.
func annotationText(text string) string {
	lines := strings.Split(strings.ReplaceAll(text, "%", "%25"), "\n")
	for i, line := range lines {
		lines[i] = plain.Text(line)
	}
	return strings.Join(lines, "%0A")
}

func annotationProperty(text string) string {
	return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(annotationText(text))
}

// pathInCheckout returns a file's path from the top of the checkout, with forward slashes.
// For a file outside that, it returns the absolute path and false.
func pathInCheckout(file, top string) (string, bool) {
	path, err := filepath.Rel(files.RealPath(top), files.RealPath(file))
	if err != nil || !filepath.IsLocal(path) {
		return filepath.ToSlash(files.RealPath(file)), false
	}
	return filepath.ToSlash(path), true
}
