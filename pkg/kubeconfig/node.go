package kubeconfig

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/tfctx/kubectl-tfctx/internal/plain"
)

const (
	tagString = "!!str"
	tagNull   = "!!null"
	tagMerge  = "!!merge"
)

// stringNode returns a scalar that stays on one line and that every reader
// takes for a string.
func stringNode(s string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: tagString, Value: s}
	if plain.LooksTyped(s) || strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsPrint(r) }) {
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}

// fieldIndex returns the position of a key's value in a mapping, or -1.
// Where a key is repeated, kubectl reads the last.
func fieldIndex(mapping *yaml.Node, key string) int {
	if mapping == nil || mapping.Kind != yaml.MappingNode {
		return -1
	}
	for i := len(mapping.Content) - 2; i >= 0; i -= 2 {
		if mapping.Content[i].Value == key {
			return i + 1
		}
	}
	return -1
}

func field(mapping *yaml.Node, key string) *yaml.Node {
	if i := fieldIndex(mapping, key); i >= 0 {
		return mapping.Content[i]
	}
	return nil
}

// setField adds or replaces a value, keeping the comment on its line.
func setField(mapping *yaml.Node, key string, value *yaml.Node) {
	i := fieldIndex(mapping, key)
	if i < 0 {
		mapping.Content = append(mapping.Content, stringNode(key), value)
		return
	}
	fresh, old := *value, mapping.Content[i]
	if fresh.Kind == yaml.ScalarNode {
		fresh.LineComment = old.LineComment
	} else if old.LineComment != "" {
		mapping.Content[i-1].LineComment = old.LineComment
	}
	mapping.Content[i] = &fresh
}

// equalNodes compares two encoded entries. The order of keys does not count.
func equalNodes(a, b *yaml.Node) bool {
	switch {
	case a == nil || b == nil:
		return a == b
	case a.Kind != b.Kind || a.Tag != b.Tag || a.Value != b.Value || len(a.Content) != len(b.Content):
		return false
	case a.Kind != yaml.MappingNode:
		return slices.EqualFunc(a.Content, b.Content, equalNodes)
	}
	for pair := range slices.Chunk(a.Content, 2) {
		if !equalNodes(pair[1], field(b, pair[0].Value)) {
			return false
		}
	}
	return true
}

// patch makes in live the changes that lead from before to after, and no
// others. Fields that client-go does not know are in neither, and so survive.
func patch(live, before, after *yaml.Node) {
	isMapping := func(n *yaml.Node) bool { return n != nil && n.Kind == yaml.MappingNode }
	for pair := range slices.Chunk(before.Content, 2) {
		if key := pair[0].Value; field(after, key) == nil {
			for i := fieldIndex(live, key); i >= 0; i = fieldIndex(live, key) {
				live.Content = slices.Delete(live.Content, i-1, i+1)
			}
		}
	}
	for pair := range slices.Chunk(after.Content, 2) {
		key, value := pair[0].Value, pair[1]
		old, have := field(before, key), field(live, key)
		switch {
		case equalNodes(old, value):
		case isMapping(old) && isMapping(value) && isMapping(have):
			patch(have, old, value)
		case key == "extensions" && old != nil && have != nil && have.Kind == yaml.SequenceNode:
			patchNamed(have, old, value)
		default:
			setField(live, key, value)
		}
	}
}

// patchNamed is patch for a list of named items, of which most are other tools'.
func patchNamed(live, before, after *yaml.Node) {
	find := func(list, like *yaml.Node) int {
		return slices.IndexFunc(list.Content, func(item *yaml.Node) bool {
			name := field(item, "name")
			return name != nil && name.Value == field(like, "name").Value
		})
	}
	for _, item := range before.Content {
		if i := find(live, item); i >= 0 && find(after, item) < 0 {
			live.Content = slices.Delete(live.Content, i, i+1)
		}
	}
	for _, item := range after.Content {
		if i, old := find(live, item), find(before, item); i >= 0 && old >= 0 {
			patch(live.Content[i], before.Content[old], item)
		} else {
			live.Content = append(live.Content, item)
		}
	}
}

// walk visits n and all below it, without following aliases.
func walk(n *yaml.Node, visit func(*yaml.Node)) {
	visit(n)
	for _, child := range n.Content {
		walk(child, visit)
	}
}

// encodeYAML writes documents with kubectl's indentation.
func encodeYAML(documents ...*yaml.Node) ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	for _, document := range documents {
		walk(document, avoidEncoderFaults)
		if err := encoder.Encode(document); err != nil {
			return nil, err
		}
	}
	err := encoder.Close()
	return out.Bytes(), err
}

// avoidEncoderFaults restyles the nodes that yaml.v3 does not write back as it
// read them.
func avoidEncoderFaults(n *yaml.Node) {
	switch {
	case n.Tag == tagMerge:
		n.Tag = ""
	case n.Tag == tagNull && n.Value == "":
		n.Value = "null" // in a flow collection it would become ''
	case n.Style&yaml.FoldedStyle != 0,
		strings.Contains(n.Value, "\n") && (n.Style&yaml.LiteralStyle == 0 || strings.TrimSpace(n.Value[:1]) == "" || strings.HasSuffix(n.Value, "\n\n")):
		n.Style = yaml.DoubleQuotedStyle
	}
}
