package terragrunt

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

// File is one that Terragrunt writes among a unit's code.
type File struct {
	// Name is its path from the module's folder, and At is the block that writes it.
	Name string
	At   hcl.Range
	// IfExists says what happens to a file of the module's that has this name.
	IfExists string

	// Text has a word in the place of each part that is not known, or that must keep
	// its trace. StandIns has the value of each such word.
	Text     []byte
	StandIns map[string]tfeval.Value
	// HasPrivateText is set if something of the user's has become a part of the text itself.
	HasPrivateText bool
	// Gap, if it has a reason, says why the text is not known at all.
	Gap tfeval.Gap
}

// The values of [File.IfExists] that let a run go on.
const (
	Overwrite = "overwrite"
	Skip      = "skip"
)

// generateBlocks returns them by label, whether they are written as blocks or as one attribute.
func (c *config) generateBlocks() (map[string]setting, tfeval.Gap) {
	all := map[string]setting{}
	var gap tfeval.Gap
	for _, layer := range c.layers() {
		for _, block := range layer.file.Nested("generate") {
			all[labelOf(block)] = setting{Value: layer.scope.Block(block), at: block.At}
		}
		attribute := layer.argument(layer.file.Block, "generate")
		gap = cmp.Or(gap, attribute.Gap)
		for _, label := range attribute.Keys() {
			all[label] = setting{Value: attribute.Get(label), at: layer.file.Arguments["generate"].At}
		}
	}
	return all, gap
}

func (c *config) generateObject() tfeval.Value {
	blocks, gap := c.generateBlocks()
	if gap.Reason != "" {
		return tfeval.Unknown(gap.Reference, gap.Reason)
	}
	byLabel := map[string]func() tfeval.Value{}
	for label, block := range blocks {
		byLabel[label] = func() tfeval.Value { return block.Value }
	}
	return tfeval.Object(byLabel)
}

// Generated returns the files of the generate blocks, and the one of remote_state.
// That one has only an empty backend block, since [Unit.RemoteState] has the settings.
func (u *Unit) Generated() []File {
	var all []File
	blocks, gap := u.config.generateBlocks()
	if gap.Reason != "" {
		all = append(all, File{Gap: gap})
	}
	for i, label := range slices.Sorted(maps.Keys(blocks)) {
		block := blocks[label]
		disable := block.Get("disable")
		if disable.IsTrue() {
			continue
		}
		f := newFile(block)
		f.Gap = cmp.Or(f.Gap, disable.Gap)
		f.fill(block.Get("contents"), fmt.Sprintf("terragrunt_value_%d_", i+1))
		all = append(all, f)
	}

	state := u.config.strongest("remote_state")
	if generate := state.Get("generate"); generate.IsKnown() && !generate.IsNull() {
		f := newFile(setting{Value: generate, at: state.at})
		if filepath.Ext(f.Name) == ".tf" && hclsyntax.ValidIdentifier(state.Get("backend").Text()) {
			f.Text = fmt.Appendf(nil, "terraform {\n  backend %q {}\n}\n", state.Get("backend").Text())
			all = append(all, f)
		}
	}
	return all
}

func newFile(block setting) File {
	path := block.Get("path")
	f := File{At: block.at, IfExists: block.Get("if_exists").Text(), Gap: path.Gap, StandIns: map[string]tfeval.Value{}}
	if path.IsKnown() {
		f.Name = filepath.Clean(path.Text())
	}
	return f
}

// fill sets the file's text. The words that stand in for its parts start with a prefix.
func (f *File) fill(contents tfeval.Value, prefix string) {
	parts := contents.Parts()
	if len(parts) == 1 {
		f.Gap = cmp.Or(f.Gap, contents.Gap)
		f.Text = []byte(contents.Text())
		f.HasPrivateText = contents.IsPrivate
		return
	}

	var draft strings.Builder
	var words []string
	var gap tfeval.Gap
	for _, part := range parts {
		if part.IsKnown() && !part.Sensitive && !part.IsPrivate && len(part.Foreign) == 0 {
			draft.WriteString(part.Text())
			continue
		}
		word := fmt.Sprint(prefix, len(words)+1, "_")
		words = append(words, word)
		f.StandIns[word] = part
		gap = cmp.Or(gap, part.Gap)
		draft.WriteString(word)
	}
	f.Text = f.placeStandIns([]byte(draft.String()), prefix)

	// A part that is not known may be whole lines of code, and not just a value.
	if _, err := tfconfig.FromText(f.Text, f.Name); err != nil && len(words) > 0 {
		f.Gap = cmp.Or(f.Gap, gap)
	}
}

// placeStandIns makes each word inside a string an interpolation. Outside a string, a known part is code, and is written out.
func (f *File) placeStandIns(draft []byte, prefix string) []byte {
	if len(f.StandIns) == 0 || tfconfig.HasTooManyTokens(draft) {
		return draft
	}
	standIn := regexp.MustCompile(prefix + `\d+_`)
	interpolate := func(word []byte) []byte { return fmt.Appendf(nil, "${%s}", word) }
	writeOut := func(word []byte) []byte {
		part := f.StandIns[string(word)]
		if !part.IsKnown() {
			return word
		}
		f.HasPrivateText = f.HasPrivateText || part.IsPrivate
		return []byte(part.Text())
	}

	// What cannot be lexed is reported when the text is parsed.
	tokens, _ := hclsyntax.LexConfig(draft, "", hcl.InitialPos)
	var text []byte
	done := 0
	for _, token := range tokens {
		replace := writeOut
		if token.Type == hclsyntax.TokenQuotedLit || token.Type == hclsyntax.TokenStringLit {
			replace = interpolate
		}
		text = append(text, draft[done:token.Range.Start.Byte]...)
		text = append(text, standIn.ReplaceAllFunc(token.Bytes, replace)...)
		done = token.Range.End.Byte
	}
	return text
}
