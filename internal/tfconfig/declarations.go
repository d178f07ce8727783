package tfconfig

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// declarations has the place of each thing that a module may declare only once.
// Override files do not count, since they merge into what is there.
type declarations map[string]hcl.Range

// add notes what a top-level block declares, and refuses a duplicate as Terraform does.
func (d declarations) add(b *Block) error {
	switch b.Type {
	case "import", "terraform":
		return nil
	case "locals":
		for _, name := range slices.Sorted(maps.Keys(b.Arguments)) {
			if err := d.addOne("local."+name, b.Arguments[name].At); err != nil {
				return err
			}
		}
		return nil
	case "provider":
		return d.addProvider(b)
	default:
		return d.addOne(b.Address(), b.At)
	}
}

func (d declarations) addProvider(b *Block) error {
	name := b.Labels[0]
	if b.Has("alias") {
		name += "." + b.Literal("alias")
	}
	return d.addOne("the provider "+name, b.At)
}

func (d declarations) addOne(what string, at hcl.Range) error {
	first, isDuplicate := d[what]
	if !isDuplicate {
		d[what] = at
		return nil
	}
	summary := fmt.Sprintf("%s is already declared at %s:%d, and Terraform refuses a duplicate", what, filepath.Base(first.Filename), first.Start.Line)
	return SyntaxError{at.Filename, summary, at.Start.Line}
}

// Address returns a block's key in [Module.Named].
func (b *Block) Address() string {
	name := strings.Join(b.Labels, ".")
	switch b.Type {
	case "resource":
		return name
	case "variable":
		return "var." + name
	default:
		return b.Type + "." + name
	}
}
