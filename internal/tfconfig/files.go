// Package tfconfig reads a directory's Terraform code without running it.
package tfconfig

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// codeFiles lists a module's code in the order that Terraform applies it.
func codeFiles(reader files.Reader, dir string) []string {
	var primary, overrides []string
	for _, entry := range reader.List(dir) {
		base := strings.TrimSuffix(entry.Name(), ".json")
		ext := filepath.Ext(base)
		isCode := ext == ".tf" || ext == ".tofu"
		if !isCode || strings.HasPrefix(base, ".") || entry.IsDir() {
			continue
		}
		if isOverride(entry.Name()) {
			overrides = append(overrides, filepath.Join(dir, entry.Name()))
		} else {
			primary = append(primary, filepath.Join(dir, entry.Name()))
		}
	}
	// OpenTofu reads x.tofu in place of x.tf.
	all := slices.Concat(primary, overrides)
	return slices.DeleteFunc(slices.Clone(all), func(path string) bool {
		i := strings.LastIndex(path, ".tf")
		return !isTofu(path) && slices.Contains(all, path[:i]+".tofu"+path[i+len(".tf"):])
	})
}

func isOverride(path string) bool {
	base := strings.TrimSuffix(filepath.Base(path), ".json")
	stem := strings.TrimSuffix(base, filepath.Ext(base))
	return stem == "override" || strings.HasSuffix(stem, "_override")
}

func isTofu(path string) bool { return filepath.Ext(strings.TrimSuffix(path, ".json")) == ".tofu" }

// IsModule reports whether dir holds Terraform code.
func IsModule(reader files.Reader, dir string) bool { return len(codeFiles(reader, dir)) > 0 }

// Blocks returns a module's top-level blocks of one type, which has the given
// labels. A file that is being edited gives whatever of it can be parsed.
func Blocks(dir, blockType string, labels ...string) hcl.Blocks {
	var blocks hcl.Blocks
	for _, path := range codeFiles(files.Disk{}, dir) {
		text, err := files.ReadText(path)
		if err != nil || !bytes.Contains(text, []byte(blockType)) {
			continue
		}
		body, _ := parse(text, path)
		blocks = append(blocks, BlocksIn(body, blockType, labels...)...)
	}
	return blocks
}

// Parse reads a file of HCL or, by its name, JSON. With an error it still
// returns whatever can be parsed. The error has a position, and quotes nothing.
func Parse(reader files.Reader, path string) (hcl.Body, error) {
	text, err := reader.ReadText(path)
	if err != nil {
		return hcl.EmptyBody(), unreadable(path, err)
	}
	return parse(text, path)
}

// readCode reads a file of code or of variables. If Terraform would refuse its
// encoding, it returns both the text and an error.
func readCode(reader files.Reader, path string) ([]byte, error) {
	data, err := reader.ReadBytes(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	text, err := files.ToUTF8(data)
	switch {
	case err != nil:
		return nil, unreadable(path, err)
	case bytes.HasPrefix(data, []byte("\xff\xfe")), bytes.HasPrefix(data, []byte("\xfe\xff")):
		return text, SyntaxError{path, "it is UTF-16, which Terraform and Terragrunt refuse; save it as UTF-8", 1}
	case bytes.HasPrefix(data, []byte("\ufeff")) && filepath.Ext(path) == ".json":
		return text, SyntaxError{path, "it has a byte order mark, which Terraform refuses in JSON; save it without one", 1}
	default:
		return text, nil
	}
}

func unreadable(path string, err error) error { return SyntaxError{path, problem.OS(err).Error(), 1} }

// SyntaxError is the first fault in a file.
type SyntaxError struct {
	Path, Summary string
	Line          int
}

func (e SyntaxError) Error() string { return fmt.Sprintf("%s:%d: %s", e.Path, e.Line, e.Summary) }

func parse(text []byte, path string) (hcl.Body, error) {
	if isTooDeep(text) {
		return hcl.EmptyBody(), SyntaxError{path, "it is nested too deeply", 1}
	}
	if HasTooManyTokens(text) {
		return hcl.EmptyBody(), SyntaxError{path, "it has over a million words and signs, which is more than is read", 1}
	}
	isJSON := filepath.Ext(path) == ".json"
	// HCL ends no line there, so a comment would silently swallow the rest of the file.
	if !isJSON && endsLinesInCR(text) {
		return hcl.EmptyBody(), SyntaxError{path, "its lines end in CR alone; save it with LF or CRLF", 1}
	}
	var file *hcl.File
	var diagnostics hcl.Diagnostics
	if isJSON {
		file, diagnostics = json.Parse(text, path)
	} else {
		file, diagnostics = hclsyntax.ParseConfig(text, path, hcl.InitialPos)
	}
	return file.Body, firstError(diagnostics, path)
}

func endsLinesInCR(text []byte) bool {
	inner := bytes.TrimSpace(text)
	hasCR := bytes.ContainsRune(inner, '\r') || bytes.HasSuffix(text, []byte("\r"))
	return hasCR && !bytes.ContainsRune(inner, '\n')
}

func firstError(diagnostics hcl.Diagnostics, path string) error {
	for _, d := range diagnostics {
		if d.Severity == hcl.DiagError && d.Subject != nil {
			return SyntaxError{path, d.Summary, d.Subject.Start.Line}
		}
	}
	return nil
}

// BlocksIn returns a body's blocks of one type, which has the given labels.
func BlocksIn(body hcl.Body, blockType string, labels ...string) hcl.Blocks {
	content, _, _ := body.PartialContent(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: blockType, LabelNames: labels}}})
	return content.Blocks
}

// Declares reports whether a module has the resource, data source or module
// call that an address starts with.
func (m *Module) Declares(address string) bool {
	address, _, _ = strings.Cut(address, "[")
	if words := strings.Split(address, "."); words[0] == "module" && len(words) > 2 {
		address = words[0] + "." + words[1]
	}
	return m.Named[address] != nil
}

// Literal returns an argument if it is a string that needs no evaluation.
func Literal(body hcl.Body, name string) string {
	content, _, _ := body.PartialContent(&hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: name}}})
	attribute, ok := content.Attributes[name]
	if !ok {
		return ""
	}
	return LiteralString(attribute.Expr)
}

// LiteralString returns an expression's value if it is a string that needs no evaluation.
func LiteralString(expr hcl.Expression) string {
	value, ok := Constant(expr)
	if !ok || value.IsNull() || value.Type() != cty.String {
		return ""
	}
	return value.AsString()
}
