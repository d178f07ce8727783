// Package tfconfig reads a directory's Terraform code without running it.
package tfconfig

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadText reads a file as UTF-8, whatever byte order mark it was saved with.
// A checkout may hold a link to a device or a pipe, so only regular files are read.
func ReadText(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, &fs.PathError{Op: "read", Path: path, Err: errors.New("it is not a regular file")}
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

// files lists a module's code in the order that Terraform applies it.
func files(dir string) []string {
	entries, _ := os.ReadDir(dir) // what cannot be listed has no code
	var primary, overrides []string
	for _, e := range entries {
		base := strings.TrimSuffix(e.Name(), ".json")
		ext := filepath.Ext(base)
		switch stem := strings.TrimSuffix(base, ext); {
		case ext != ".tf" && ext != ".tofu", strings.HasPrefix(base, "."), e.IsDir():
		case stem == "override" || strings.HasSuffix(stem, "_override"):
			overrides = append(overrides, filepath.Join(dir, e.Name()))
		default:
			primary = append(primary, filepath.Join(dir, e.Name()))
		}
	}
	return slices.Concat(primary, overrides)
}

// IsModule reports whether dir holds Terraform code.
func IsModule(dir string) bool { return len(files(dir)) > 0 }

// Blocks returns a module's top-level blocks of one type, which has the given
// labels. A file that is being edited gives whatever of it can be parsed.
func Blocks(dir, blockType string, labels ...string) hcl.Blocks {
	var blocks hcl.Blocks
	for _, path := range files(dir) {
		text, err := ReadText(path)
		if err != nil || !bytes.Contains(text, []byte(blockType)) {
			continue
		}
		var file *hcl.File
		if filepath.Ext(path) == ".json" {
			file, _ = json.Parse(text, path)
		} else {
			file, _ = hclsyntax.ParseConfig(text, path, hcl.InitialPos)
		}
		blocks = append(blocks, blocksIn(file.Body, blockType, labels...)...)
	}
	return blocks
}

func blocksIn(body hcl.Body, blockType string, labels ...string) hcl.Blocks {
	content, _, _ := body.PartialContent(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: blockType, LabelNames: labels}}})
	return content.Blocks
}

// Declares reports whether a module has the resource, data source or module
// call that an address starts with.
func Declares(dir, address string) bool {
	address, _, _ = strings.Cut(address, "[")
	blockType, labels := "resource", strings.Split(address, ".")
	switch labels[0] {
	case "data":
		blockType, labels = "data", labels[1:]
	case "module":
		blockType, labels = "module", labels[1:min(len(labels), 2)]
	}
	return slices.ContainsFunc(Blocks(dir, blockType, labels...), func(b *hcl.Block) bool { return slices.Equal(b.Labels, labels) })
}

// Literal returns an argument if it is a string that needs no evaluation.
func Literal(body hcl.Body, name string) string {
	content, _, _ := body.PartialContent(&hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: name}}})
	attribute, ok := content.Attributes[name]
	if !ok {
		return ""
	}
	return literal(attribute.Expr)
}

func literal(expr hcl.Expression) string {
	value, diagnostics := expr.Value(nil)
	if diagnostics.HasErrors() || !value.IsKnown() || value.IsNull() || value.Type() != cty.String {
		return ""
	}
	return value.AsString()
}
