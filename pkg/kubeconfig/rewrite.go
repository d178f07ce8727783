package kubeconfig

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"go.yaml.in/yaml/v3"
)

var errShape = errors.New("the file's shape defeats this way of editing")

// rewrite applies edits to a full parse and encodes the whole file anew.
func rewrite(text []byte, e edits) ([]byte, error) {
	documents, err := parseDocuments(text)
	if err != nil {
		return nil, err
	}
	if len(documents) == 0 {
		documents = []*yaml.Node{{Kind: yaml.DocumentNode, Content: []*yaml.Node{{Tag: tagNull}}}}
	}
	// kubectl reads the first document alone.
	t := tree{documents[0].Content[0]}
	if t.root.Tag == tagNull {
		*t.root = yaml.Node{Kind: yaml.MappingNode, HeadComment: t.root.HeadComment}
	}
	if t.root.Kind != yaml.MappingNode {
		return nil, errShape
	}
	t.apply(e)

	var out []byte
	if isJSON(text) {
		out, err = encodeJSON(t.root, text)
	} else {
		out, err = encodeYAML(documents...)
	}
	return withNewlinesOf(text, out), err
}

func parseDocuments(text []byte) ([]*yaml.Node, error) {
	// The parser doubles the blank lines around comments that end in CRLF.
	decoder := yaml.NewDecoder(bytes.NewReader(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))))
	var documents []*yaml.Node
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF):
			return documents, nil
		case err != nil:
			return nil, err
		}
		documents = append(documents, &document)
	}
}

// tree is a parsed kubeconfig in which nodes may be shared through anchors.
type tree struct{ root *yaml.Node }

func (t tree) apply(e edits) {
	flattenMerges(t.root)
	if len(t.root.Content) == 0 {
		setField(t.root, "apiVersion", stringNode("v1"))
		setField(t.root, "kind", stringNode("Config"))
	}
	for _, s := range sections() {
		if list := e.in(s.key()); len(list) > 0 {
			t.applyTo(s.key(), list)
		}
	}
	if e.current != nil {
		if old := field(t.root, currentKey); old != nil {
			t.unshare(old)
		}
		setField(t.root, currentKey, stringNode(*e.current))
	}
}

func (t tree) applyTo(key string, list []edit) {
	items := field(t.root, key)
	if items != nil && (items.Kind == yaml.AliasNode || items.Anchor != "") {
		t.unshare(items)
	}
	if items == nil || items.Kind != yaml.SequenceNode || len(items.Content) == 0 {
		setField(t.root, key, &yaml.Node{Kind: yaml.SequenceNode})
		items = field(t.root, key)
	}
	byName := map[string]*yaml.Node{}
	for _, item := range items.Content {
		if name := field(expanded(item), "name"); name != nil {
			byName[name.Value] = item
		}
	}
	for _, e := range list {
		item := byName[e.name]
		if item == nil {
			if e.after != nil {
				items.Content = append(items.Content, e.after)
			}
			continue
		}
		t.unshare(item)
		if e.after != nil {
			patch(item, e.before, e.after)
		} else {
			items.Content = slices.DeleteFunc(items.Content, func(n *yaml.Node) bool { return n == item })
		}
	}
}

// unshare lets n change without changing anything else: what it takes from
// anchors, and what others take from it, is written out in full.
func (t tree) unshare(n *yaml.Node) {
	inside := map[*yaml.Node]bool{}
	walk(n, func(child *yaml.Node) {
		if child.Anchor != "" {
			inside[child] = true
		}
	})
	if len(inside) > 0 {
		walk(t.root, func(other *yaml.Node) {
			if other.Kind == yaml.AliasNode && inside[other.Alias] {
				*other = *expanded(other)
			}
		})
	}
	*n = *expanded(n)
}

// expanded returns a copy of n without anchors, aliases or merge keys.
// clientcmd has read the file by now, so it has no cycle and no alias bomb.
func expanded(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		target := expanded(n.Alias)
		walk(target, func(c *yaml.Node) { c.HeadComment, c.LineComment, c.FootComment = "", "", "" })
		target.HeadComment = n.HeadComment
		target.FootComment = n.FootComment
		if target.Kind == yaml.ScalarNode {
			target.LineComment = n.LineComment
		}
		return target
	}
	c := *n
	c.Anchor = ""
	c.Content = nil
	for _, child := range n.Content {
		c.Content = append(c.Content, expanded(child))
	}
	flattenMerges(&c)
	return &c
}

// flattenMerges replaces a mapping's "<<" keys by the fields that they bring.
// As kubectl reads them, those override the fields before the merge key.
func flattenMerges(mapping *yaml.Node) {
	if mapping.Kind != yaml.MappingNode || fieldIndex(mapping, "<<") < 0 {
		return
	}
	pairs := mapping.Content
	mapping.Content = nil
	for pair := range slices.Chunk(pairs, 2) {
		if pair[0].Tag != tagMerge {
			if i := fieldIndex(mapping, pair[0].Value); i >= 0 {
				mapping.Content = slices.Delete(mapping.Content, i-1, i+1)
			}
			mapping.Content = append(mapping.Content, pair...)
			continue
		}
		bases := []*yaml.Node{expanded(pair[1])}
		if bases[0].Kind == yaml.SequenceNode {
			bases = bases[0].Content
		}
		for _, base := range slices.Backward(bases) {
			for inherited := range slices.Chunk(base.Content, 2) {
				setField(mapping, inherited[0].Value, inherited[1])
			}
		}
	}
}
