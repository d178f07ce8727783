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
type group struct{ variables, examples, backends []file }

func (g *group) add(f file) {
	switch {
	case f.isBackend:
		g.backends = append(g.backends, f)
	case f.isExample:
		g.examples = append(g.examples, f)
	default:
		g.variables = append(g.variables, f)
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

	set := Set{Base: r.environment("", &group{}, shared)}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		set.All = append(set.All, r.environment(name, shared, groups[name]))
	}
	r.chooseStates(&set, groups)
	return set
}

// groupOf returns the name of a file's environment, or "" if it goes with the root whatever the environment.
func (r root) groupOf(f file, all []file) string {
	isOfOtherName := func(other file) bool { return other.name() != "" && longName(other.name()) != longName(f.name()) }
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
			lacksBackend := g != nil && len(g.backends) == 0
			onlyBackend := len(partner.variables)+len(partner.examples) == 0
			if other != name && longName(other) == longName(name) && lacksBackend && onlyBackend {
				g.backends = partner.backends
				delete(groups, other)
			}
		}
	}
}

// environment lays a group's own files over the shared ones.
func (r root) environment(name string, shared, own *group) Environment {
	e := Environment{Name: name, hasOwnVariables: len(own.variables)+len(own.examples) > 0}
	for _, f := range slices.Concat(shared.variables, own.variables) {
		e.VarFiles = append(e.VarFiles, f.path)
	}
	// Files that go with no environment in particular may be alternatives.
	if name == "" && checkUnambiguous(name, own.variables) != nil {
		e.VarFiles = nil
		for _, f := range own.variables {
			e.doubt(f.keys, "may be set by "+f.path)
		}
		own = &group{examples: own.examples, backends: own.backends}
	}
	for _, f := range slices.Concat(shared.backends, own.backends) {
		e.BackendConfig = append(e.BackendConfig, f.path)
		e.Err = cmp.Or(e.Err, f.err)
		if f.isAmbiguous {
			e.StateErr = problem.New("%s may be the backend file of this root, or of another beside it", f.path).Try(howToDeclare)
		}
	}
	for _, f := range slices.Concat(shared.examples, own.examples) {
		if !hasRealCounterpart(f) {
			e.doubt(f.keys, "is set by a file of which the repository has only an example, "+filepath.Base(f.path))
		}
	}
	if e.Err != nil {
		e.Err = problem.New("%w", e.Err).Try("mend the file")
	}
	e.Err = cmp.Or(e.Err, checkUnambiguous(name, own.variables), checkUnambiguous(name, own.backends))
	return e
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

// chooseStates settles the state of each environment that has no backend file of its own.
func (r root) chooseStates(set *Set, groups map[string]*group) {
	hasBackends := slices.ContainsFunc(set.All, func(e Environment) bool { return len(groups[e.Name].backends) > 0 })
	for i := range set.All {
		e := &set.All[i]
		switch {
		case len(groups[e.Name].backends) > 0:
		case hasBackends:
			e.StateErr = problem.New("its environment %s has no backend file, though others do", e.Name).Try(howToDeclare)
		case files.Exists(filepath.Join(r.dir, "terraform.tfstate.d", e.Name)) || len(set.All) > 1 && r.usesWorkspaces():
			e.Workspace = e.Name
		}
	}
}

// usesWorkspaces reports whether the root's code shows that it is applied in workspaces.
func (r root) usesWorkspaces() bool {
	return r.code.Backend.Has("workspace_key_prefix") || r.code.Mentions("terraform.workspace")
}
