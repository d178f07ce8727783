//go:build e2e

package e2e

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// recipe returns the block of code under a heading of docs/ci.md.
func recipe(t *testing.T, heading string) string {
	t.Helper()
	match := regexp.MustCompile("(?s)## " + heading + "\n\n```\\w+\n(.*?)```").FindSubmatch(got(os.ReadFile("../docs/ci.md")))
	if match == nil {
		t.Fatalf("there is no recipe for %s", heading)
	}
	return string(match[1])
}

// recipeUser is in a root whose provider goes to beta.
func recipeUser(t *testing.T, name string) user {
	t.Helper()
	u := newUser(t).withContexts().in("stack")
	u.write("main.tf", kubernetesBlock(fileSetting+"config_context = \"beta\"\n")+configMap(name, "kubernetes"))
	u.run("terraform init")
	return u
}

func TestRecipesStopAndPass(t *testing.T) {
	var gitlab struct{ Apply struct{ Script []string } }
	must(yaml.Unmarshal([]byte(recipe(t, "GitLab CI")), &gitlab))
	var atlantis struct {
		Workflows map[string]struct{ Apply struct{ Steps []yaml.Node } }
	}
	must(yaml.Unmarshal([]byte(recipe(t, "Atlantis")), &atlantis))
	var step struct{ Run string }
	must(atlantis.Workflows["default"].Apply.Steps[0].Decode(&step))

	// In each script, $WANT is the cluster that is expected.
	const writeProject = "echo \"expect: $WANT\" >.tfctx.yaml\n"
	for name, script := range map[string]string{
		"gitlab":   "CI_ENVIRONMENT_NAME=$WANT\n" + strings.Join(gitlab.Apply.Script, "\n"),
		"atlantis": writeProject + "PLANFILE=$PWD/default.tfplan\nterraform plan -out $PLANFILE\n" + step.Run + "\nterraform apply $PLANFILE",
		"function": writeProject + recipe(t, "At the terminal") + "echo yes | tfapply",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			recipeUser(t, "recipe-"+name).stopsAndPasses(script, "recipe-"+name)
		})
	}
}

func (u user) stopsAndPasses(script, configMap string) {
	u.Helper()
	_, beta := servers()
	u.with("WANT=alpha").fails(script, "alpha is expected")
	if beta.has(configMap) {
		u.Fatal("the apply has gone ahead")
	}
	u.with("WANT=beta").run(script)
	u.wantOnlyIn(beta, configMap)
}

// TestCheckInATerragruntUnit has the hook of the manual, and a provider that is generated from an input.
func TestCheckInATerragruntUnit(t *testing.T) {
	u := newUser(t).withContexts().in("repo")
	must(os.Symlink(tool("terragrunt", "terragrunt"), u.home+"/bin/terragrunt"))
	u.write("module/main.tf", "variable \"cluster\" { default = \"alpha\" }\n"+configMap("recipe-unit", "kubernetes"))
	u = u.in("repo/unit")
	u.write("terragrunt.hcl", strings.Replace(recipe(t, "Terragrunt"), "terraform {", "terraform {\n  source = \"../module\"", 1)+`
locals { cluster = get_env("WANT", "") }
inputs = { cluster = "beta" }
generate "provider" {
  path      = "provider.tf"
  if_exists = "overwrite"
  contents  = <<-EOF
`+kubernetesBlock(pinnedCode)+"EOF\n}\n")
	u.check("kubectl tfctx check --expect beta")
	u.check("kubectl tfctx check --expect alpha", "unexpected")
	u.run("terragrunt plan -out=plan")
	u.check("terragrunt show -json plan 2>/dev/null | kubectl tfctx check - --expect beta")
	u.stopsAndPasses("terragrunt apply plan", "recipe-unit")
}

// action runs the step of action.yml as a runner would, with some inputs.
func (u user) action(inputs map[string]string) (output string, code int) {
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct {
			Steps []struct {
				Run string
				Env map[string]string
			}
		}
	}
	must(yaml.Unmarshal(got(os.ReadFile("../action.yml")), &action))
	step := action.Runs.Steps[0]
	u = u.with("GITHUB_ACTION_PATH="+got(filepath.Abs("..")), "GITHUB_WORKSPACE="+u.home, "GITHUB_STEP_SUMMARY="+u.home+"/summary", "RUNNER_TEMP="+u.home)
	for variable, expression := range step.Env {
		name := strings.TrimPrefix(strings.Trim(expression, "${} "), "inputs.")
		u = u.with(variable + "=" + cmp.Or(inputs[name], action.Inputs[name].Default))
	}
	cmd := u.command(step.Run)
	out, _ := cmd.CombinedOutput()
	return string(out), cmd.ProcessState.ExitCode()
}

func TestTheAction(t *testing.T) {
	u := recipeUser(t, "action")
	u.run("terraform plan -out plan")
	var steps []struct{ With map[string]string }
	must(yaml.Unmarshal([]byte(recipe(t, "GitHub Actions")), &steps))

	for _, c := range []struct {
		inputs map[string]string
		code   int
		want   string
	}{
		{steps[1].With, 3, "::error file=stack/main.tf,line=1,title=tfctx%3A unexpected::kubernetes reaches beta"},
		{map[string]string{"path": "plan", "expect": "$(touch ran)\r\n\n  beta\r\n"}, 0, "verdict: go"},
		{map[string]string{"path": "plan", "expect": "prod", "allow": "unexpected"}, 0, "allowed: unexpected"},
		{map[string]string{"command": "doctor", "args": "--strict"}, 0, "no findings"},
		{map[string]string{"command": "sync"}, 2, "check or doctor"},
	} {
		if out, code := u.action(c.inputs); code != c.code || !strings.Contains(out, c.want) {
			t.Errorf("%v: want exit %d and %q, got %d:\n%s", c.inputs, c.code, c.want, code, out)
		}
	}
	u.want("test ! -e ran && cat ~/summary", "### tfctx check: stop (unexpected)")

	// A runner that lacks the program builds it.
	must(os.Remove(filepath.Join(u.home, "bin", "kubectl-tfctx")))
	paths := strings.Split(string(got(exec.Command("go", "env", "GOROOT", "GOMODCACHE", "GOCACHE").Output())), "\n")
	must(os.Symlink(filepath.Join(paths[0], "bin", "go"), filepath.Join(u.home, "bin", "go")))
	if out, code := u.with("GOMODCACHE="+paths[1], "GOCACHE="+paths[2], "GOPROXY=off").action(map[string]string{"path": "plan"}); code != 0 {
		t.Errorf("the action cannot build the program:\n%s", out)
	}
}
