package cli

import (
	"path/filepath"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// places shortens paths for people.
type places struct{ here, home string }

func newPlaces() places {
	p := places{here: files.RealPath(".")}
	if dir := home(); dir != "" {
		p.home = files.RealPath(dir)
	}
	return p
}

// short writes a path from the working directory or from home, whichever is nearer.
func (p places) short(path string) string {
	if !filepath.IsAbs(path) {
		return path
	}
	shortest := path
	bases := []struct{ word, dir string }{{word: ".", dir: p.here}, {word: "~", dir: p.home}}
	for _, base := range bases {
		if base.dir == "" || filepath.Dir(base.dir) == base.dir {
			continue
		}
		if path == base.dir {
			return base.word
		}
		rest, isBelow := strings.CutPrefix(path, base.dir+string(filepath.Separator))
		fromBase := base.word + string(filepath.Separator) + rest
		if isBelow && len(fromBase) <= len(shortest) {
			shortest = fromBase
		}
	}
	return shortest
}

func (p places) shortAll(paths []string) string {
	short := make([]string, len(paths))
	for i, path := range paths {
		short[i] = p.short(path)
	}
	return strings.Join(short, ", ")
}

// source names a source as the user would.
func (p places) source(c mark.Claim) string {
	switch {
	case source.IsPipe(c.Key):
		return source.Stdin
	case c.Workspace == "":
		return p.short(c.Key)
	case c.Env != "":
		return p.short(c.Dir) + " (env " + c.Env + ")"
	case c.Workspace == tfconfig.DefaultWorkspace:
		return p.short(c.Dir)
	default:
		return p.short(c.Dir) + " (workspace " + c.Workspace + ")"
	}
}
