package kubeconfig

import "go.yaml.in/yaml/v3"

// restoreAsWritten makes the entries that are added those of an earlier version of the
// file, with the comments and unknown fields that client-go does not carry.
func (e edits) restoreAsWritten(earlier []byte) {
	text, _ := decode(earlier)
	documents, err := parseDocuments(text)
	if err != nil || len(documents) == 0 {
		return // The entries still come back as client-go reads them.
	}
	root := expanded(documents[0].Content[0])
	for i, one := range e.entries {
		if one.before != nil {
			continue
		}
		written := findNamed(field(root, one.section.key()), one.name)
		if written == nil {
			continue
		}
		// The comments around an entry stayed in the file when it was removed.
		written.HeadComment = ""
		written.FootComment = ""
		e.entries[i].after = written
	}
}

// findNamed returns the item of a list that has a name, or nil.
func findNamed(list *yaml.Node, name string) *yaml.Node {
	if list == nil {
		return nil
	}
	for _, item := range list.Content {
		if own := field(item, "name"); own != nil && own.Value == name {
			return item
		}
	}
	return nil
}
