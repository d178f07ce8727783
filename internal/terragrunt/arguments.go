package terragrunt

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

// Arguments is what a unit's extra_arguments give one of Terraform's commands.
type Arguments struct {
	// Environment is an object of variables.
	Environment tfeval.Value
	// Flags has each flag that matters here, in the order in which Terraform gets them.
	Flags []Flag
	// Gap, if it has a reason, says why there may be more.
	Gap tfeval.Gap
}

// Flag is one -var, -var-file or -backend-config. A file's path is absolute.
type Flag struct{ Name, Value string }

// Arguments returns those for a command, such as "apply" or "init".
func (u *Unit) Arguments(command string) Arguments {
	var a Arguments
	isCommand := func(v tfeval.Value) bool { return v.Text() == command }
	for _, block := range u.extraArguments() {
		commands := block.Get("commands")
		if !commands.IsKnown() {
			a.Gap = commands.Gap
		}
		if !slices.ContainsFunc(commands.Items(), isCommand) {
			continue
		}
		a.Environment = tfeval.Merge(a.Environment, block.Get("env_vars"))
		a.addWords(u, block.Get("arguments"))
		for _, list := range []string{"required_var_files", "optional_var_files"} {
			a.addFiles(u, block.Get(list))
		}
	}
	return a
}

// extraArguments returns the blocks in order. One replaces a weaker one of its label.
func (u *Unit) extraArguments() []tfeval.Value {
	var labels []string
	byLabel := map[string]tfeval.Value{}
	for _, layer := range u.config.layers() {
		for _, terraform := range layer.file.Nested("terraform") {
			for _, block := range terraform.Nested("extra_arguments") {
				if !slices.Contains(labels, labelOf(block)) {
					labels = append(labels, labelOf(block))
				}
				byLabel[labelOf(block)] = layer.scope.Block(block)
			}
		}
	}
	var blocks []tfeval.Value
	for _, label := range labels {
		blocks = append(blocks, byLabel[label])
	}
	return blocks
}

func (a *Arguments) addWords(u *Unit, list tfeval.Value) {
	a.Gap = cmp.Or(a.Gap, list.Gap)
	words := list.Items()
	for i, word := range words {
		// The start of a word may be known, though the rest is not.
		name, value, isJoined := strings.Cut(strings.TrimLeft(word.Parts()[0].Text(), "-"), "=")
		whole := word
		if isJoined {
			_, value, _ = strings.Cut(word.Text(), "=")
		} else if i+1 < len(words) {
			whole = words[i+1]
			value = whole.Text()
		}
		switch {
		case name != "var" && name != "var-file" && name != "backend-config":
		case !whole.IsKnown():
			a.Gap = whole.Gap
		case whole.Sensitive:
			a.Gap = tfeval.Gap{Reference: "an extra argument", Reason: "is made of a sensitive value"}
		case name == "var" || name == "backend-config" && strings.Contains(value, "="):
			a.Flags = append(a.Flags, Flag{Name: name, Value: value})
		default:
			a.addFile(u, name, value)
		}
	}
}

func (a *Arguments) addFiles(u *Unit, list tfeval.Value) {
	a.Gap = cmp.Or(a.Gap, list.Gap)
	for _, path := range list.Items() {
		a.Gap = cmp.Or(a.Gap, path.Gap)
		if path.IsKnown() {
			a.addFile(u, "var-file", path.Text())
		}
	}
}

// addFile passes over a file that is missing, as an optional one may be.
func (a *Arguments) addFile(u *Unit, flag, path string) {
	onDisk, isAllowed := u.locate(files.Under(u.Dir, path))
	switch {
	case !u.loader.exists(onDisk):
	case !isAllowed:
		a.Gap = tfeval.Gap{Reference: filepath.Base(path), Reason: outsideRepository}
	default:
		a.Flags = append(a.Flags, Flag{Name: flag, Value: onDisk})
	}
}
