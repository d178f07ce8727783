//go:build e2e

package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/terragrunt"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

// withTerragrunt puts it on the user's PATH, and has it run Terraform rather than OpenTofu.
func (u user) withTerragrunt() user {
	must(os.Symlink(tool("terragrunt", "terragrunt"), filepath.Join(u.home, "bin", "terragrunt")))
	return u.with("TG_TF_PATH=terraform", "TG_NON_INTERACTIVE=true", "TG_NO_COLOR=true")
}

// unpack writes the files of an archive in testdata.
func (u user) unpack(archive string) {
	for _, file := range got(txtar.ParseFile(filepath.Join("testdata", archive))).Files {
		u.write(file.Name, string(file.Data))
	}
}

func (u user) lookupEnv(name string) (string, bool) {
	for _, pair := range slices.Backward(u.env) {
		if value, isNamed := strings.CutPrefix(pair, name+"="); isNamed {
			return value, true
		}
	}
	return "", false
}

// TestUnitsAreReadAsTerragruntReadsThem holds our reading of a fresh clone against "terragrunt render".
func TestUnitsAreReadAsTerragruntReadsThem(t *testing.T) {
	u := newUser(t).withTerragrunt().with("STAGE=staging", "EMPTY=")
	u = u.in(filepath.Join(files.RealPath(u.home), "repo"))
	u.unpack("terragrunt/units.txtar")
	u.run("git init --quiet")

	// We read first, while the stack's units do not exist yet.
	loader := &terragrunt.Loader{LookupEnv: u.lookupEnv, Home: u.home}
	generated, _, faults := loader.Stack(filepath.Join(u.dir, "live", "fleet"))
	if len(generated) == 0 || len(faults) > 0 {
		t.Fatalf("the stack has the units %v, and the faults %v", generated, faults)
	}
	ourFacts := map[string]facts{}
	for _, dir := range slices.Concat(u.unitDirs(), generated) {
		ourFacts[dir] = evaluatedFacts(loader, dir)
	}

	u.run("cd live/fleet && terragrunt stack generate")
	dirs := u.unitDirs()
	if ourDirs := slices.Sorted(maps.Keys(ourFacts)); !slices.Equal(ourDirs, dirs) {
		t.Fatalf("we have the units %v, and Terragrunt has %v", ourDirs, dirs)
	}
	for _, dir := range dirs {
		t.Run(got(filepath.Rel(u.dir, dir)), func(t *testing.T) {
			inUnit := u.in(dir)
			inUnit.TB = t
			theirFacts := renderedFacts(inUnit.run("terragrunt render --json"))
			for _, difference := range differences(ourFacts[dir], theirFacts) {
				t.Error(difference)
			}
		})
	}
}

// TestUnitRunsTheCodeThatTerragruntRuns holds doctor against a real apply, before and after that has filled the cache.
func TestUnitRunsTheCodeThatTerragruntRuns(t *testing.T) {
	u := newUser(t).withTerragrunt().with("TF_VAR_c=shell", "TF_VAR_d=shell").in("repo")
	u.unpack("terragrunt/layers.txtar")
	u.run("git init --quiet")
	u = u.in("repo/unit")

	before := u.doctor().Providers[0].Target.Server
	applied := u.run("terragrunt apply -auto-approve >&2 && terragrunt output -raw server")
	after := u.doctor().Providers[0].Target.Server
	if before != applied || after != applied {
		t.Errorf("Terragrunt has applied\n%s\nand doctor said, before and after:\n%s\n%s", applied, before, after)
	}

	written := u.run(`realpath "$(grep -rl lineage --include='*.tfstate' --exclude-dir=.terraform .)"`)
	u.want("kubectl tfctx map -o json", fmt.Sprintf(`"state": %q`, written))
}

// TestRemoteSourceComesFromItsOwnCache has Terragrunt download a module from a Git repository on the disk.
func TestRemoteSourceComesFromItsOwnCache(t *testing.T) {
	u := newUser(t).withTerragrunt()
	modules := u.in("modules")
	modules.write("app/main.tf", "variable \"name\" {}\nprovider \"kubernetes\" {\n  host = \"https://${var.name}.invalid\"\n}\n")
	modules.run("git init --quiet")
	modules.commit()
	modules.run("git tag v1")

	u = u.in("unit")
	writeUnit := func(ref, name string) {
		u.write("terragrunt.hcl", fmt.Sprintf("terraform {\n  source = \"git::file://%s//app?ref=%s\"\n}\ninputs = { name = %q }\n", modules.dir, ref, name))
	}
	writeUnit("v1", "old")
	u.want("kubectl tfctx map", "has not been downloaded")

	// The cache gives the code, and the unit's file still gives the inputs.
	u.run("terragrunt init")
	writeUnit("v1", "new")
	u.want("kubectl tfctx doctor -o json", "https://new.invalid")

	writeUnit("v2", "new")
	u.want("kubectl tfctx map", "has not been downloaded")
}

// unitDirs returns those that exist below live, in order.
func (u user) unitDirs() []string {
	dirs := strings.Split(u.run(`find "$PWD/live" -name 'terragrunt.hcl*' -printf '%h\n'`), "\n")
	return slices.Sorted(slices.Values(dirs))
}

// facts has each leaf of a unit's configuration by its path, such as "inputs.tags.owner".
type facts map[string]string

// These stand for the leaves that have no text. An empty list and an empty string are both "".
const (
	nullFact        = "(null)"
	emptyObjectFact = "(empty object)"
	absentFact      = "(absent)"
)

func differences(ourFacts, theirFacts facts) []string {
	all := maps.Clone(ourFacts)
	maps.Copy(all, theirFacts)
	var lines []string
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if ourFacts.at(path) != theirFacts.at(path) {
			lines = append(lines, fmt.Sprintf("%s is %q, and Terragrunt has %q", path, ourFacts.at(path), theirFacts.at(path)))
		}
	}
	return lines
}

func (f facts) at(path string) string {
	if text, isThere := f[path]; isThere {
		return text
	}
	return absentFact
}

// evaluatedFacts returns ours. A fault or an unknown value is a fact that Terragrunt never has.
func evaluatedFacts(loader *terragrunt.Loader, dir string) facts {
	unit := loader.Load(dir, func(string) tfeval.Value { return tfeval.Unknown("a dependency", "is not read") })
	f := facts{"source": unit.Source().Address}
	inputs := unit.Inputs()
	if !inputs.IsKnown() || len(inputs.Keys()) > 0 {
		f.addValue("inputs", inputs)
	}
	if state, hasState := unit.RemoteState(); hasState {
		f.addValue("backend", state.Backend)
		f.addValue("backend.config", state.Config)
	}
	for _, file := range unit.Generated() {
		f.addFile(file.Name, file.IfExists, cmp.Or(file.Gap.Reason, filledText(file)))
	}
	for i, fault := range unit.Faults() {
		f[fmt.Sprint("fault.", i)] = fault.Error()
	}
	return f
}

// filledText returns a file's text with the value of each stand-in written out.
func filledText(file terragrunt.File) string {
	text := string(file.Text)
	for word, value := range file.StandIns {
		text = strings.ReplaceAll(text, "${"+word+"}", value.Text())
	}
	return text
}

func (f facts) addValue(path string, v tfeval.Value) {
	for i, item := range v.Items() {
		f.addValue(fmt.Sprintf("%s[%d]", path, i), item)
	}
	for _, key := range v.Keys() {
		f.addValue(path+"."+key, v.Get(key))
	}
	switch {
	case !v.IsKnown():
		f[path] = "(unknown: " + v.Gap.String() + ")"
	case v.IsNull():
		f[path] = nullFact
	case v.Text() != "" || v.IsEmpty():
		f[path] = v.Text()
	case len(v.Items()) == 0 && len(v.Keys()) == 0:
		f[path] = emptyObjectFact
	}
}

func (f facts) addFile(name, ifExists, text string) {
	f["file "+name] = text
	f["file "+name+", if_exists"] = ifExists
}

// rendering is what "terragrunt render --json" prints.
type rendering struct {
	Terraform   struct{ Source string }
	Inputs      map[string]json.RawMessage
	Generate    map[string]renderedFile
	RemoteState *struct {
		Backend  string
		Config   json.RawMessage
		Generate *renderedFile
	} `json:"remote_state"`
}

type renderedFile struct {
	Path, Contents string
	IfExists       string `json:"if_exists"`
	Disable        bool
}

func renderedFacts(text string) facts {
	r := decode[rendering](text)
	f := facts{"source": r.Terraform.Source}
	for name, input := range r.Inputs {
		f.addJSON("inputs."+name, input)
	}
	for _, file := range r.Generate {
		if !file.Disable {
			f.addFile(file.Path, file.IfExists, file.Contents)
		}
	}
	state := r.RemoteState
	if state == nil {
		return f
	}
	f["backend"] = state.Backend
	f.addJSON("backend.config", state.Config)
	if state.Generate != nil {
		// We leave the generated block empty, and keep its settings apart.
		f.addFile(state.Generate.Path, state.Generate.IfExists, fmt.Sprintf("terraform {\n  backend %q {}\n}\n", state.Backend))
	}
	return f
}

func (f facts) addJSON(path string, value json.RawMessage) {
	text := string(value)
	switch {
	case text == "null":
		f[path] = nullFact
	case text == "{}":
		f[path] = emptyObjectFact
	case text == "[]":
		f[path] = ""
	case text[0] == '{':
		for key, field := range decode[map[string]json.RawMessage](text) {
			f.addJSON(path+"."+key, field)
		}
	case text[0] == '[':
		for i, item := range decode[[]json.RawMessage](text) {
			f.addJSON(fmt.Sprintf("%s[%d]", path, i), item)
		}
	case text[0] == '"':
		f[path] = decode[string](text)
	default:
		f[path] = text
	}
}

func decode[T any](text string) T {
	var value T
	must(json.Unmarshal([]byte(text), &value))
	return value
}
