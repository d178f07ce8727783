// Package terragrunt evaluates Terragrunt's files without running Terragrunt, or
// anything that they name. docs/terragrunt.md says what is understood.
//
// Values are worked out when they are asked for, so what only a command or a cloud
// can tell leaves that one value unknown. Files are read only inside the
// repository, and nothing is written.
package terragrunt

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/internal/verbose"
)

// Loader loads the units of one run, and parses each file once. It is safe for
// concurrent use. All its paths are real ones.
type Loader struct {
	// LookupEnv reads the user's environment, and Home is the directory that ~ stands for.
	LookupEnv func(name string) (string, bool)
	Home      string
	// Log, if it is set, is told of each file that is read.
	Log *verbose.Log

	files     cloud.Memo[string, *file]
	texts     cloud.Memo[string, string]
	realPaths cloud.Memo[string, string]
	existing  cloud.Memo[string, bool]
	checkouts cloud.Memo[string, checkout]
	stacks    cloud.Memo[string, stackContents]
}

// checkout is the tree in which a unit may read files.
type checkout struct {
	top string
	// isRepository is set if Git says so. Otherwise top is a guess.
	isRepository bool
}

// checkoutOf returns the Git repository around a directory. Without one, as in an
// unpacked archive, it returns the highest directory above that has a file of HCL.
func (l *Loader) checkoutOf(dir string) checkout {
	found, _ := l.checkouts.Do(dir, func() (checkout, error) {
		if files.IsTooWide(dir) || dir == files.RealPath(os.TempDir()) {
			return checkout{}, nil
		}
		if l.exists(filepath.Join(dir, ".git")) {
			return checkout{top: dir, isRepository: true}, nil
		}
		if above := l.checkoutOf(filepath.Dir(dir)); above.top != "" {
			return above, nil
		}
		isHCL := func(entry fs.DirEntry) bool { return filepath.Ext(entry.Name()) == ".hcl" }
		if slices.ContainsFunc(files.Disk{}.List(dir), isHCL) {
			return checkout{top: dir}, nil
		}
		return checkout{}, nil
	})
	return found
}

func (l *Loader) exists(path string) bool {
	exists, _ := l.existing.Do(path, func() (bool, error) { return files.Exists(path), nil })
	return exists
}

func (l *Loader) realPath(path string) string {
	resolved, _ := l.realPaths.Do(path, func() (string, error) { return files.RealPath(path), nil })
	return resolved
}

func (l *Loader) readText(path string) (string, error) {
	return l.texts.Do(path, func() (string, error) {
		started := time.Now()
		text, err := files.ReadText(path)
		l.recordFile(started, path, err)
		return string(text), err
	})
}

func (l *Loader) parse(path string) *file {
	parsed, _ := l.files.Do(path, func() (*file, error) {
		started := time.Now()
		f := parseFile(path)
		l.recordFile(started, path, f.fault)
		return f, nil
	})
	return parsed
}

// IsUnit reports whether a directory is run by Terragrunt. It may be one that a stack has yet to generate.
func (l *Loader) IsUnit(dir string) bool { return tfconfig.IsUnit(dir) || l.generatorOf(dir) != nil }

// Load returns the unit in a directory. outputsOf gives those of another unit, by its directory.
func (l *Loader) Load(dir string, outputsOf func(dir string) tfeval.Value) *Unit {
	u := l.newUnit(dir, outputsOf)
	u.generator = l.generatorOf(dir)
	path := tfconfig.UnitPath(dir)
	if u.generator != nil && u.generator.template != "" {
		path = tfconfig.UnitPath(u.generator.template)
	}
	f := l.parse(path)
	if u.generator != nil && u.generator.template == "" && !l.exists(path) {
		f = &file{Block: &tfconfig.Block{At: u.generator.block.At}, path: path}
	}
	u.config = u.newConfig(f, dir)
	return u
}

func (l *Loader) newUnit(dir string, outputsOf func(dir string) tfeval.Value) *Unit {
	u := &Unit{
		Dir:       dir,
		loader:    l,
		evaluator: tfeval.NewEvaluator(l.Home),
		checkout:  l.checkoutOf(dir),
		outputsOf: outputsOf,
		read:      map[reading]*config{},
	}
	u.checkout.top = cmp.Or(u.checkout.top, dir)
	return u
}

// recordFile logs a file that is there. The path of a missing one may be any value of the user's.
func (l *Loader) recordFile(started time.Time, path string, err error) {
	if l.Log != nil && files.Exists(path) {
		l.Log.RecordOnce(verbose.Terragrunt, started, path, verbose.Outcome(err))
	}
}
