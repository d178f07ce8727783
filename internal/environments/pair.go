package environments

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// group is the files of one environment, or those that go with each.
type group struct {
	variables, backends []file
	// examples stand for var files, and backendExamples for backend files, that may not be in the repository.
	examples, backendExamples []file
	// uncertain has the var files that may or may not be passed.
	uncertain []file
}

func (g *group) hasBackend() bool { return len(g.backends)+len(g.backendExamples) > 0 }

func (g *group) all() []file {
	return slices.Concat(g.variables, g.backends, g.examples, g.backendExamples, g.uncertain)
}

func (g *group) add(f file) {
	switch {
	case f.isUncertain:
		g.uncertain = append(g.uncertain, f)
	case f.isBackend && f.isExample:
		g.backendExamples = append(g.backendExamples, f)
	case f.isBackend:
		g.backends = append(g.backends, f)
	case f.isExample:
		g.examples = append(g.examples, f)
	default:
		g.variables = append(g.variables, f)
	}
}

func (g *group) addUncertain(varFiles []file) {
	for _, f := range varFiles {
		f.isUncertain = true
		g.add(f)
	}
}

// pair makes environments of the files that share a name.
func (r root) pair(found []file) Set {
	groups := map[string]*group{"": {}}
	for _, f := range found {
		name := r.groupOf(f, found)
		groups[name] = cmp.Or(groups[name], &group{})
		groups[name].add(f)
	}
	shared := groups[""]
	delete(groups, "")
	joinSynonyms(groups)
	setPartsAside(groups, shared)
	layers := takeLayers(groups)

	set := Set{Base: baseEnvironment(shared)}
	// A mere example does not keep a root from being read by the state that its own block names.
	if len(groups) == 0 && len(shared.backends) == 0 && r.namesStateAndStore() {
		set.Base.StateDoubt = set.Base.StateErr
		set.Base.StateErr = nil
	}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		inherited := &group{}
		for _, f := range slices.Concat(shared.all(), layers[name]) {
			inherited.add(f)
		}
		set.All = append(set.All, newEnvironment(name, inherited, groups[name]))
	}
	r.chooseStates(&set)
	return set
}

// groupOf returns the name of a file's environment, or "" if it goes with the root whatever the environment.
func (r root) groupOf(f file, all []file) string {
	if f.isUncertain {
		return ""
	}
	isOfOtherName := func(other file) bool {
		return !other.isUncertain && other.name() != "" && longName(other.name()) != longName(f.name())
	}
	isNamedForRoot := slices.ContainsFunc(wordsOf(r.lastFolders()), func(word string) bool { return longName(word) == longName(f.name()) })
	if (isNamedForRoot || f.name() == filepath.Base(r.dir)) && !slices.ContainsFunc(all, isOfOtherName) {
		// The root is that environment's own.
		return ""
	}
	if f.folder == "" || f.stem == "" {
		return f.name()
	}
	if longName(f.folder) == longName(f.stem) {
		return f.folder
	}

	// In an environment's folder, several files may be its parts, or each an environment of its own.
	for _, other := range all {
		isRival := other.folder == f.folder && other.stem != "" && other.stem != f.stem && other.isBackend == f.isBackend
		if isRival && sharedKey(f, other) != "" {
			return f.name()
		}
	}
	if isUsualName(f.stem) && !isUsualName(f.folder) {
		return f.name()
	}
	return f.folder
}

// lastFolders returns the end of the root's path, where a root for one environment has that name.
func (r root) lastFolders() string {
	if files.Exists(filepath.Join(r.dir, ".git")) {
		return ""
	}
	return filepath.Join(filepath.Base(filepath.Dir(r.dir)), filepath.Base(r.dir))
}

// sharedKey returns one that two files both set, or "".
func sharedKey(a, b file) string {
	for _, key := range a.keys {
		if slices.Contains(b.keys, key) {
			return key
		}
	}
	return ""
}

// joinSynonyms gives a backend file of "production" to the var files of "prod", if neither has another partner.
func joinSynonyms(groups map[string]*group) {
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		for other, partner := range groups {
			g := groups[name]
			lacksBackend := g != nil && !g.hasBackend()
			onlyBackend := len(partner.variables)+len(partner.examples) == 0
			if other != name && longName(other) == longName(name) && lacksBackend && onlyBackend {
				g.backends = partner.backends
				g.backendExamples = partner.backendExamples
				delete(groups, other)
			}
		}
	}
}

// baseEnvironment is made of the files that go with no environment in particular.
func baseEnvironment(shared *group) Environment {
	own := *shared
	// Two of them that set the same variable may be alternatives.
	if checkUnambiguous("", own.variables) != nil {
		own.uncertain = slices.Concat(own.variables, own.uncertain)
		own.variables = nil
	}
	return newEnvironment("", &group{}, &own)
}

// newEnvironment lays a group's own files over the shared ones.
func newEnvironment(name string, shared, own *group) Environment {
	e := Environment{Name: name, hasOwnVariables: len(own.variables)+len(own.examples) > 0, hasOwnBackend: own.hasBackend()}
	for _, f := range slices.Concat(shared.variables, own.variables) {
		e.VarFiles = append(e.VarFiles, f.path)
	}
	for _, f := range slices.Concat(shared.uncertain, own.uncertain) {
		e.doubt(f.keys, "may be set by "+f.path)
	}
	for _, f := range slices.Concat(shared.examples, own.examples) {
		if !hasRealCounterpart(f) {
			e.doubt(f.keys, "is set by a file of which the repository has only an example, "+filepath.Base(f.path))
		}
	}
	e.addBackends(slices.Concat(shared.backends, own.backends))
	if len(own.backends) == 0 {
		e.addBackendExamples(own.backendExamples)
	}
	if len(e.BackendConfig) == 0 {
		e.addBackendExamples(shared.backendExamples)
	}
	e.Err = cmp.Or(e.Err, checkUnambiguous(name, own.variables), checkUnambiguous(name, own.backends))
	return e
}

func (e *Environment) addBackends(backends []file) {
	for _, f := range backends {
		e.BackendConfig = append(e.BackendConfig, f.path)
		if f.err != nil && e.Err == nil {
			e.Err = problem.New("%w", f.err).Try("mend the file")
		}
		if f.isAmbiguous {
			e.StateErr = problem.New("%s may be the backend file of this root, or of another beside it", f.path).Try(howToDeclare)
		}
	}
}

// addBackendExamples makes the state unknown, since the real file may override a block that looks complete.
func (e *Environment) addBackendExamples(examples []file) {
	if len(examples) == 0 || e.StateErr != nil {
		return
	}
	e.StateErr = problem.New("the repository has only an example of its backend file, %s", examples[0].path).
		Try("make the real file beside it, or pass --backend-config")
}

// hasRealCounterpart reports whether the file that an example is for has been made.
func hasRealCounterpart(example file) bool {
	stem, _, _ := strings.Cut(filepath.Base(example.path), ".tfvars")
	stem = strings.TrimSuffix(strings.TrimSuffix(stem, "example"), ".")
	return files.Exists(filepath.Join(filepath.Dir(example.path), cmp.Or(stem, "terraform")+".tfvars"))
}

// checkUnambiguous refuses two files of one name and kind that set the same thing.
func checkUnambiguous(name string, ofOneKind []file) error {
	for i, f := range ofOneKind {
		for _, other := range ofOneKind[:i] {
			if key := sharedKey(f, other); key != "" {
				return problem.New("%s and %s both set %s for %s, so it is not clear which one is used", other.path, f.path, key, cmp.Or(name, "this root")).
					Try(howToDeclare)
			}
		}
	}
	return nil
}
