package cli

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/stackmap"
)

// mermaid draws the stacks that make or reach a cluster, and how they depend on each other.
func mermaid(m *stackmap.Map) string {
	var out strings.Builder
	out.WriteString("flowchart LR\n")
	line := func(format string, args ...any) { fmt.Fprintf(&out, "  "+format+"\n", args...) }

	// Nodes are numbered, so that no name is ever a part of the syntax.
	nodeOf := map[stackmap.Ref]string{}
	for _, s := range m.Stacks {
		if len(s.Makes)+len(s.Reaches) > 0 {
			nodeOf[s.Ref()] = fmt.Sprint("s", len(nodeOf)+1)
			line(`%s["%s"]`, nodeOf[s.Ref()], mermaidText(s.Ref().String()))
		}
	}
	for i, c := range m.Clusters {
		node := fmt.Sprint("c", i+1)
		line(`%s{{"%s"}}`, node, mermaidText(describeCluster(c, " ")))
		if c.Maker != nil {
			line(`%s ==>|makes| %s`, nodeOf[c.Maker.Ref()], node)
		}
		for _, user := range c.Users {
			line(`%s -->|"%s"| %s`, nodeOf[user.Ref()], mermaidText(strings.Join(user.Providers, ", ")), node)
		}
	}
	for _, s := range m.Stacks {
		for _, reach := range s.Reaches {
			if reach.Cluster == nil {
				line(`%s -->|"%s"| unknown(["unknown"])`, nodeOf[s.Ref()], mermaidText(reach.Provider))
			}
		}
		for _, other := range s.DependsOn {
			if nodeOf[s.Ref()] != "" && nodeOf[other] != "" {
				line(`%s -.-> %s`, nodeOf[s.Ref()], nodeOf[other])
			}
		}
	}
	return out.String()
}

// mermaidText writes each character that could mean something to Mermaid, to HTML or to Markdown as its code.
func mermaidText(text string) string {
	var escaped strings.Builder
	for _, r := range plain.Text(text) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" -_./,()", r) {
			escaped.WriteRune(r)
		} else {
			fmt.Fprintf(&escaped, "#%d;", r)
		}
	}
	return escaped.String()
}
