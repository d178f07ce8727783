package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/stackmap"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// mapText has a paragraph for each cluster, and then those for what is not known.
func mapText(m *stackmap.Map, coloured bool) string {
	var paragraphs []string
	add := func(heading string, c colour, rows []row) {
		if len(rows) == 0 {
			return
		}
		lines := []string{c.paint(plain.Text(heading), coloured)}
		for _, line := range align(rows, false) {
			lines = append(lines, "  "+line)
		}
		paragraphs = append(paragraphs, strings.Join(lines, "\n"))
	}
	for _, c := range m.Clusters {
		add(describeCluster(c, "  "), green, clusterRows(c))
	}

	var unchecked, unknown []row
	for _, s := range m.Stacks {
		for _, message := range s.Unchecked {
			unchecked = append(unchecked, row{cells: []string{s.Ref().String(), message}})
		}
		for _, reach := range s.Reaches {
			if reach.Cluster == nil {
				unknown = append(unknown, row{cells: []string{s.Ref().String(), reach.Provider, whyUnknown(reach.Target)}})
			}
		}
	}
	add("Not checked", yellow, unchecked)
	add("Unknown targets", yellow, unknown)

	summary := count(len(m.Clusters), "cluster") + " in " + count(len(m.Stacks), "stack")
	if len(unknown) > 0 {
		summary += ", " + count(len(unknown), "unknown target")
	}
	if len(unchecked) > 0 {
		summary += ", " + count(len(unchecked), "thing") + " not checked"
	}
	return strings.Join(append(paragraphs, summary), "\n\n") + "\n"
}

func describeCluster(c *stackmap.Cluster, separator string) string {
	parts := []string{c.Label(), string(c.Platform), c.Region, c.Group, c.Account}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

func clusterRows(c *stackmap.Cluster) []row {
	rows := []row{{cells: []string{"made by", "no stack that is known"}}}
	if c.Maker != nil {
		rows[0].cells = []string{"made by", c.Maker.Ref().String(), c.Made.Address}
	}
	if c.Made != nil && c.Made.Reason != "" && c.Name == "" {
		rows = append(rows, row{cells: []string{"name", "unknown", c.Made.Reason}})
	}
	label := "reached by"
	for _, user := range c.Users {
		rows = append(rows, row{cells: []string{label, user.Ref().String(), strings.Join(user.Providers, ", ")}})
		label = ""
	}
	return append(rows, row{cells: []string{"context", cmp.Or(c.Context, "none")}})
}

func whyUnknown(t wiring.Target) string {
	switch t.Kind {
	case wiring.FollowsEnvironment:
		return "follows " + t.Why()
	case wiring.Unknown:
		return t.Why()
	default:
		return describeTarget(t)
	}
}
