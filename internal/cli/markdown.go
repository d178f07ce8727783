package cli

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/tfctx/kubectl-tfctx/internal/check"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
)

const formatMarkdown = "markdown"

// checkMarkdown is a comment for a pull request.
func checkMarkdown(reports []check.Report) string {
	var out strings.Builder
	verdict, summary := verdictOf(reports)
	fmt.Fprintf(&out, "### tfctx check: %s (%s)\n", verdict, summary)
	for _, r := range reports {
		if len(reports) > 1 && len(r.Providers)+len(r.Problems)+len(r.Unchecked) > 0 {
			fmt.Fprintf(&out, "\n#### %s\n", markdownText(r.Label))
		}
		writeProviderTable(&out, r.Providers)
		if items := markdownItems(r); len(items) > 0 {
			out.WriteString("\n" + strings.Join(items, "\n") + "\n")
		}
	}
	return out.String()
}

func writeProviderTable(out *strings.Builder, providers []check.Provider) {
	if len(providers) > 0 {
		out.WriteString("\n| Provider | Cluster | Add | Change | Destroy |\n|---|---|--:|--:|--:|\n")
	}
	for _, p := range providers {
		counts := " | | "
		if p.Counts != nil {
			counts = fmt.Sprintf("%d | %d | %d", p.Counts.Add, p.Counts.Change, p.Counts.Destroy)
		}
		fmt.Fprintf(out, "| %s | %s | %s |\n", markdownText(p.Address), markdownText(describeCheckedTarget(p.Target)), counts)
	}
}

func markdownItems(r check.Report) []string {
	var items []string
	for _, p := range r.Problems {
		if p.IsAllowed {
			items = append(items, fmt.Sprintf("- Allowed (%s): %s", p.Cause, markdownText(p.Err.Error())))
			continue
		}
		items = append(items, fmt.Sprintf("- **Stop (%s):** %s", p.Cause, markdownText(p.Err.Error())))
		for _, remedy := range remedyOf(p) {
			items = append(items, "  - "+markdownText(remedy))
		}
	}
	for _, p := range r.Providers {
		if p.Note != "" {
			items = append(items, "- Note on "+markdownText(p.Address+": "+p.Note))
		}
	}
	for _, message := range r.Unchecked {
		items = append(items, "- Not checked: "+markdownText(message))
	}
	return items
}

// markdownText writes each character that could start markup as its code.
func markdownText(text string) string {
	runes := []rune(plain.Text(text))
	isInWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	var escaped strings.Builder
	for i, r := range runes {
		switch {
		case r == '@' || r == '#':
			// GitHub finds mentions and references even in codes, but not across a space of no width.
			fmt.Fprintf(&escaped, "&#%d;&#8203;", r)
		case r == '_' && isInWord(i-1) && isInWord(i+1):
			escaped.WriteRune(r)
		case strings.ContainsRune("\\`*_[]<>&|~!$", r):
			fmt.Fprintf(&escaped, "&#%d;", r)
		default:
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}
