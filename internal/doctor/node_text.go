package doctor

import (
	"cmp"
	"strings"
)

// String returns n for display, without its secrets.
func (n *node) String() string { return formatted(n.text(withoutSecrets, "")) }

// source returns n as it is written into a file.
func (n *node) source() string {
	asItIs := func(_, value string) string { return value }
	return formatted(n.text(asItIs, "\n"))
}

func formatted(text string) string { return format(strings.ReplaceAll(text, "\r", "")) }

// text passes each value through a function, and puts a separator around the nested blocks.
func (n *node) text(show func(name, value string) string, separator string) string {
	if n.value != "" {
		return n.name + " = " + strings.TrimSpace(show(n.name, n.value)) + "\n"
	}
	var out strings.Builder
	if n.isObject {
		out.WriteString(n.name + " = {\n")
	} else {
		out.WriteString(cmp.Or(n.header, n.name) + " {\n")
	}
	for i, child := range n.children {
		if i > 0 && (child.value == "" || n.children[i-1].value == "") {
			out.WriteString(separator)
		}
		out.WriteString(child.text(show, separator))
	}
	return out.String() + "}\n"
}

// hasSecret reports whether n has a literal that may be a secret.
func (n *node) hasSecret() bool {
	if n.value != "" {
		return len(secretsIn(n.name, n.value)) > 0
	}
	for _, child := range n.children {
		if child.hasSecret() {
			return true
		}
	}
	return false
}
