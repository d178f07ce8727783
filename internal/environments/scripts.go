package environments

import (
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// script is a Makefile or a pipeline that runs Terraform. Only the names of what it
// passes are looked at, since the values are mostly put together when it runs.
type script struct {
	// name is how a sentence refers to it.
	name string
	// text has no comments.
	text     string
	commands []command

	// The rest is what it passes to one root.

	// exported has the variables that it sets by TF_VAR_, and flagged those that it sets by -var.
	exported, flagged []string
	// settings has the values of the -backend-config pairs that say where a state is.
	settings         map[string][]string
	selectsWorkspace bool
}

// scriptPatterns find the parts of a script.
type scriptPatterns struct{ comment, ofInterest, move, exported, flagged, setting, workspace *regexp.Regexp }

var patterns = sync.OnceValue(func() scriptPatterns {
	return scriptPatterns{
		comment:    regexp.MustCompile(`(?m)^\s*(#|//).*$`),
		ofInterest: regexp.MustCompile(`TF_VAR_|-var|-backend-config|workspace|TF_WORKSPACE`),
		move:       regexp.MustCompile(`(?:\bcd +|\bpushd +|-chdir[ =])["']?([^\s"';&]+)`),
		exported:   regexp.MustCompile(`TF_VAR_(\w+)`),
		flagged:    regexp.MustCompile(`-var[ =]+["']?([\w-]+)=`),
		setting:    regexp.MustCompile(`-backend-config[ =]+["']?(\w+)=["']?([^\s"']*)`),
		workspace:  regexp.MustCompile(`workspace +(select|new)\b|TF_WORKSPACE\s*[:?]?[:=]`),
	}
})

// scriptsOf returns the scripts that run a root, with what they pass to it.
func (f *Finder) scriptsOf(r root) []script {
	var all []script
	for _, s := range f.scriptsNear(r) {
		all = append(all, s.forRoot(r))
	}
	return all
}

// scriptsNear returns the scripts in a root, a Makefile just above it, and those at
// the top of the repository that have the root's path in them.
func (f *Finder) scriptsNear(r root) []script {
	all := slices.Clone(f.scriptsIn(r.dir))
	if r.dir == r.repository {
		return all
	}
	parent := filepath.Dir(r.dir)
	for _, s := range f.scriptsIn(parent) {
		// A Makefile that lies among code is for that code, unless it goes to a folder that a variable names.
		mayRunEach := s.name == makefile && (!f.neighbourhood(parent).isModule || s.movesByVariable())
		if mayRunEach || s.hasPath(filepath.Base(r.dir)) {
			all = append(all, s)
		}
	}
	if r.repository == "" || r.repository == parent {
		return all
	}
	// The root is below the top of its repository.
	fromTop, _ := filepath.Rel(r.repository, r.dir)
	for _, s := range f.scriptsIn(r.repository) {
		if s.hasPath(filepath.ToSlash(fromTop)) {
			all = append(all, s)
		}
	}
	return all
}

func (s script) movesByVariable() bool {
	hasVariable := func(move string) bool { return strings.Contains(move, "$") }
	return slices.ContainsFunc(patterns().move.FindAllString(s.text, -1), hasVariable)
}

// hasPath reports whether a script names a directory, and not just a longer word or a directory below it.
func (s script) hasPath(path string) bool {
	isSeparator := func(r rune) bool { return strings.ContainsRune(" \t\r\n\"'=:,;[]()", r) }
	for word := range strings.FieldsFuncSeq(s.text, isSeparator) {
		word = strings.TrimRight(word, "/*")
		if word == path || strings.HasSuffix(word, "/"+path) {
			return true
		}
	}
	return false
}

const (
	makefile  = "the Makefile"
	workflows = ".github/workflows"
)

// scriptsIn reads those of one directory, once in a run.
func (f *Finder) scriptsIn(dir string) []script {
	found, _ := f.scripts.Do(dir, func() ([]script, error) {
		var all []script
		for _, name := range scriptNames(dir) {
			if s, passesAnything := readScript(dir, name); passesAnything {
				all = append(all, s)
			}
		}
		return all, nil
	})
	return found
}

func scriptNames(dir string) []string {
	usual := []string{"Makefile", "Jenkinsfile", "justfile", "Taskfile.yml", ".gitlab-ci.yml", "azure-pipelines.yml", "azure-pipelines.yaml"}
	var names []string
	for _, entry := range (files.Disk{}).List(dir) {
		if slices.Contains(usual, entry.Name()) {
			names = append(names, entry.Name())
		}
		if entry.Name() != ".github" {
			continue
		}
		for _, workflow := range (files.Disk{}).List(filepath.Join(dir, workflows)) {
			names = append(names, workflows+"/"+workflow.Name())
		}
	}
	return names
}

// readScript returns false for one that passes Terraform nothing of interest.
func readScript(dir, name string) (script, bool) {
	// A file that cannot be read passes nothing.
	data, _ := files.ReadText(filepath.Join(dir, name))
	p := patterns()
	s := script{name: name, text: p.comment.ReplaceAllString(string(data), "")}
	if !p.ofInterest.MatchString(s.text) {
		return script{}, false
	}
	if name == "Makefile" {
		s.name = makefile
	}
	var workingDirs map[int]string
	if strings.HasPrefix(name, workflows) {
		workingDirs = workingDirsIn(s.text)
	}
	for _, c := range commandsIn(dir, s.text, workingDirs) {
		if p.ofInterest.MatchString(c.text) {
			s.commands = append(s.commands, c)
		}
	}
	return s, true
}

// forRoot returns the script with what it passes to a root. Commands that plainly run in another are left out.
func (s script) forRoot(r root) script {
	var own strings.Builder
	for _, c := range s.commands {
		if c.root == "" || c.root == r.dir {
			own.WriteString(c.text + "\n")
		}
	}
	text := own.String()

	p := patterns()
	s.settings = map[string][]string{}
	for _, match := range p.exported.FindAllStringSubmatch(text, -1) {
		s.exported = append(s.exported, match[1])
	}
	for _, match := range p.flagged.FindAllStringSubmatch(text, -1) {
		s.flagged = append(s.flagged, match[1])
	}
	for _, match := range p.setting.FindAllStringSubmatch(text, -1) {
		if key := match[1]; isPlaceKey(key) && !r.rejectsKey(key) {
			s.settings[key] = append(s.settings[key], match[2])
		}
	}
	s.selectsWorkspace = p.workspace.MatchString(text)
	return s
}

// doubtWhatScriptsSet keeps the root's own values from passing for those that its scripts give it.
func (r root) doubtWhatScriptsSet(set *Set, scripts []script) {
	for _, s := range scripts {
		r.doubtWhatScriptSets(&set.Base, s)
		for i := range set.All {
			r.doubtWhatScriptSets(&set.All[i], s)
		}
	}
}

func (r root) doubtWhatScriptSets(e *Environment, s script) {
	reason := "is set by " + s.name
	e.doubt(s.exported, reason)
	if e.Overridden == nil {
		e.Overridden = map[string]string{}
	}
	for _, name := range s.flagged {
		e.Overridden[name] = reason
	}
	e.StateErr = cmp.Or(e.StateErr, r.checkSettings(*e, s))
}

// checkSettings refuses a state whose place a script changes. What a backend file sets is believed.
func (r root) checkSettings(e Environment, s script) error {
	if r.code.Backend == nil || len(s.settings) == 0 {
		return nil
	}
	var inFiles []string
	for _, path := range e.BackendConfig {
		inFiles = append(inFiles, readFile(path).keys...)
	}
	for _, key := range slices.Sorted(maps.Keys(s.settings)) {
		differs := slices.ContainsFunc(s.settings[key], func(value string) bool { return value != r.backendSetting(key) })
		if differs && !slices.Contains(inFiles, key) {
			return problem.New("its backend's %s is set by %s", key, s.name).Try("pass --backend-config " + key + "=VALUE, or " + howToDeclare)
		}
	}
	return nil
}
