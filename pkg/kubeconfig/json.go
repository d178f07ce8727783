package kubeconfig

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
)

// nodeFromJSON returns JSON as block-style YAML. Null fields are left out:
// they mean the same to kubectl, and the vendors' tools choke on some.
func nodeFromJSON(data []byte) (*yaml.Node, error) {
	return readJSON(jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowInvalidUTF8(true)))
}

func readJSON(d *jsontext.Decoder) (*yaml.Node, error) {
	token, err := d.ReadToken()
	if err != nil {
		return nil, err
	}
	n, closing := &yaml.Node{Kind: yaml.SequenceNode}, jsontext.Kind(']')
	switch token.Kind() {
	case '"':
		return stringNode(token.String()), nil
	case '{':
		n.Kind = yaml.MappingNode
		closing = '}'
	case '[':
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: token.String()}, nil
	}
	for d.PeekKind() != closing {
		null := d.PeekKind() == 'n'
		child, err := readJSON(d)
		switch {
		case err != nil:
			return nil, err
		case null && n.Kind == yaml.MappingNode:
			n.Content = n.Content[:len(n.Content)-1]
		default:
			n.Content = append(n.Content, child)
		}
	}
	_, err = d.ReadToken()
	return n, err
}

func isJSON(text []byte) bool {
	value := jsontext.Value(text)
	return value.Kind() == '{' && value.IsValid(jsontext.AllowDuplicateNames(true))
}

// encodeJSON writes a tree with the indentation of the JSON it came from.
func encodeJSON(root *yaml.Node, like []byte) ([]byte, error) {
	options := []jsontext.Options{jsontext.AllowDuplicateNames(true)}
	if _, second, ok := bytes.Cut(bytes.TrimSpace(like), []byte("\n")); ok {
		indent := second[:len(second)-len(bytes.TrimLeft(second, " \t"))]
		options = append(options, jsontext.WithIndent(string(indent)))
	}
	var out bytes.Buffer
	err := writeJSON(jsontext.NewEncoder(&out, options...), root)
	return out.Bytes(), err
}

func writeJSON(e *jsontext.Encoder, n *yaml.Node) error {
	open, closing := jsontext.BeginArray, jsontext.EndArray
	switch {
	case n.Kind == yaml.MappingNode:
		open = jsontext.BeginObject
		closing = jsontext.EndObject
	case n.Kind == yaml.SequenceNode:
	case n.Tag == tagString:
		return e.WriteToken(jsontext.String(n.Value))
	default:
		return e.WriteValue(jsontext.Value(n.Value))
	}
	if err := e.WriteToken(open); err != nil {
		return err
	}
	for _, child := range n.Content {
		if err := writeJSON(e, child); err != nil {
			return err
		}
	}
	return e.WriteToken(closing)
}
