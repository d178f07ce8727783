package environments_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfctx/kubectl-tfctx/internal/environments"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/settings"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// These are the texts of the layouts' files.
const (
	variables = "variable \"env\" { default = \"dev\" }\nvariable \"size\" { default = 1 }\n"
	partial   = variables + "terraform {\n backend \"s3\" {}\n}\n"
	keyOnly   = variables + "terraform {\n backend \"s3\" { key = \"k\" }\n}\n"
	complete  = variables + "terraform {\n backend \"s3\" {\n bucket = \"b\"\n key = \"k\"\n}\n}\n"

	setsEnv    = `env = "x"`
	setsSize   = `size = 3`
	setsBucket = `bucket = "b"`
	setsState  = "bucket = \"b\"\nkey = \"k\"\n"
)

// layout is a repository, and what one of its roots should be found to have.
type layout struct {
	name string
	// files has each text under the paths that hold it, which are separated by spaces.
	files map[string]string
	// root is the top of the repository unless it is given.
	root string
	// want has a line for each environment, or else one for the root as it is. See describe.
	want []string
}

func TestFilesInTheRoot(t *testing.T) {
	check(t, []layout{{
		name:  "nothing",
		files: map[string]string{"main.tf": complete, "terraform.tfvars a.auto.tfvars": setsEnv},
		want:  []string{":"},
	}, {
		name:  "another program's settings",
		files: map[string]string{"main.tf": complete, "test/vault.hcl": "address = \"a\"\npath = \"p\""},
		want:  []string{":"},
	}, {
		name:  "an encrypted var file",
		files: map[string]string{"main.tf": complete, "secrets.tfvars": "\x00GITCRYPT\x00"},
		want:  []string{": ?env ?size"},
	}, {
		name:  "an example of a backend file, and a complete block",
		files: map[string]string{"main.tf": complete, "backend.hcl.example": setsState},
		want:  []string{":"},
	}, {
		name:  "var files and one state",
		files: map[string]string{"main.tf": complete, "dev.tfvars prod.tfvars": setsEnv},
		want:  []string{"dev: dev.tfvars", "prod: prod.tfvars"},
	}, {
		name:  "var files in folders of any usual name",
		files: map[string]string{"main.tf": complete, "environments/a.tfvars envs/b.tfvars tfvars/c.tfvars variables/d.tfvars": setsEnv},
		want:  []string{"a: environments/a.tfvars", "b: envs/b.tfvars", "c: tfvars/c.tfvars", "d: variables/d.tfvars"},
	}, {
		name:  "JSON",
		files: map[string]string{"main.tf": partial, "config/qa.tfvars.json": `{"env": "qa"}`, "config/backend-qa.conf": setsState},
		want:  []string{"qa: config/qa.tfvars.json config/backend-qa.conf"},
	}, {
		name: "backend files by many names",
		files: map[string]string{
			"main.tf": partial, "a.tfvars b.tfvars c.tfvars d.tfvars pre-prod.tfvars": setsEnv,
			"backends/a.hcl hcl/backend-b.hcl backend/c.tfbackend backend-config/d.hcl envs/pre-prod.s3.tfbackend": setsState,
		},
		want: []string{
			"a: a.tfvars backends/a.hcl", "b: b.tfvars hcl/backend-b.hcl", "c: c.tfvars backend/c.tfbackend",
			"d: d.tfvars backend-config/d.hcl", "pre-prod: pre-prod.tfvars envs/pre-prod.s3.tfbackend",
		},
	}, {
		name: "a folder for each",
		files: map[string]string{
			"main.tf": complete, "environments/dev/terraform.tfvars env/qa/main.tfvars env-prod/terraform.tfvars": setsEnv,
			"environments/dev/backend.hcl env/qa/state.tfvars env-prod/backend.tfvars": setsState,
		},
		want: []string{
			"dev: environments/dev/terraform.tfvars environments/dev/backend.hcl",
			"prod: env-prod/terraform.tfvars env-prod/backend.tfvars",
			"qa: env/qa/main.tfvars env/qa/state.tfvars",
		},
	}, {
		name:  "a short name and a long one",
		files: map[string]string{"main.tf": partial, "prod.tfvars": setsEnv, "backends/production.hcl": setsState},
		want:  []string{"prod: prod.tfvars backends/production.hcl"},
	}, {
		name:  "a file that goes with each",
		files: map[string]string{"main.tf": complete, "envs/global.tfvars": setsSize, "envs/dev.tfvars envs/prod.tfvars": setsEnv},
		want:  []string{"dev: envs/global.tfvars envs/dev.tfvars", "prod: envs/global.tfvars envs/prod.tfvars"},
	}, {
		name:  "a file that may go with any",
		files: map[string]string{"main.tf": complete, "large.tfvars": setsSize, "dev.tfvars prod.tfvars": setsEnv},
		want:  []string{"dev: dev.tfvars ?size", "prod: prod.tfvars ?size"},
	}, {
		name: "regions below each",
		files: map[string]string{
			"main.tf": partial, "envs/prod/common.tfvars": setsEnv,
			"envs/prod/eu/terraform.tfvars envs/prod/us/terraform.tfvars": setsSize, "envs/prod/eu/backend.hcl envs/prod/us/backend.hcl": setsState,
		},
		want: []string{
			"prod-eu: envs/prod/common.tfvars envs/prod/eu/terraform.tfvars envs/prod/eu/backend.hcl",
			"prod-us: envs/prod/common.tfvars envs/prod/us/terraform.tfvars envs/prod/us/backend.hcl",
		},
	}, {
		name: "one below another",
		files: map[string]string{
			"main.tf": partial, "envs/prod/main.tfvars": setsEnv, "envs/prod/dr/main.tfvars": setsSize, "envs/prod/backend.hcl envs/prod/dr/backend.hcl": setsState,
		},
		want: []string{"prod: envs/prod/main.tfvars envs/prod/backend.hcl", "prod-dr: envs/prod/dr/main.tfvars envs/prod/dr/backend.hcl ?env"},
	}, {
		name:  "backend files alone",
		files: map[string]string{"main.tf": keyOnly, "dev.tfbackend prod.tfbackend": setsBucket},
		want:  []string{"dev: dev.tfbackend ?env ?size", "prod: prod.tfbackend ?env ?size"},
	}, {
		name:  "two files of one name",
		files: map[string]string{"main.tf": complete, "dev.tfvars envs/dev.tfvars": setsEnv},
		want:  []string{"dev: dev.tfvars envs/dev.tfvars unusable"},
	}})
}

func TestStates(t *testing.T) {
	check(t, []layout{{
		name:  "workspaces",
		files: map[string]string{"main.tf": complete + "locals { name = terraform.workspace }", "dev.tfvars prod.tfvars": setsEnv},
		want:  []string{"dev: dev.tfvars workspace=dev", "prod: prod.tfvars workspace=prod"},
	}, {
		name:  "workspaces that no file lists",
		files: map[string]string{"main.tf": complete + "locals { name = terraform.workspace }"},
		want:  []string{":"},
	}, {
		name:  "one lacks a backend file",
		files: map[string]string{"main.tf": complete, "dev.tfvars prod.tfvars": setsEnv, "dev.tfbackend": setsState},
		want:  []string{"dev: dev.tfvars dev.tfbackend", "prod: prod.tfvars ?state"},
	}, {
		name:  "a block that is edited by hand",
		files: map[string]string{"main.tf": variables + "terraform {\n cloud {\n workspaces { name = \"shop-dev\" }\n}\n}", "dev.tfvars prod.tfvars": setsEnv},
		want:  []string{"dev: dev.tfvars", "prod: prod.tfvars ?state"},
	}})
}

func TestExamples(t *testing.T) {
	check(t, []layout{{
		name:  "of var files",
		files: map[string]string{"main.tf": partial, "dev.tfvars.example prod.tfvars.example": setsEnv, "dev.tfbackend prod.tfbackend": setsState},
		want:  []string{"dev: dev.tfbackend ?env", "prod: prod.tfbackend ?env"},
	}, {
		name:  "of the automatic file",
		files: map[string]string{"main.tf": complete, "terraform.tfvars.example": setsEnv},
		want:  []string{": ?env"},
	}, {
		name:  "of backend files",
		files: map[string]string{"main.tf": complete, "dev/main.tfvars prod/main.tfvars": setsEnv, "dev/backend.hcl.example prod/backend.hcl.example": setsState},
		want:  []string{"dev: dev/main.tfvars ?state", "prod: prod/main.tfvars ?state"},
	}, {
		name:  "beside the real files",
		files: map[string]string{"main.tf": partial, "terraform.tfvars terraform.tfvars.example": setsEnv, "backend.hcl backend.hcl.example": setsState},
		want:  []string{": backend.hcl"},
	}})
}

func TestFilesOutsideTheRoot(t *testing.T) {
	check(t, []layout{{
		name:  "a root for each environment",
		files: map[string]string{"dev/main.tf prod/main.tf": partial, "dev/dev.tfvars prod/prod.tfvars": setsEnv, "dev/backend.hcl prod/backend.hcl": setsState},
		root:  "prod",
		want:  []string{": prod/prod.tfvars prod/backend.hcl"},
	}, {
		name:  "folders beside the root",
		files: map[string]string{"infra/main.tf": complete, "environments/dev.tfvars": setsEnv, "backends/dev.hcl": setsState},
		root:  "infra",
		want:  []string{"dev: environments/dev.tfvars backends/dev.hcl"},
	}, {
		name:  "files beside the root",
		files: map[string]string{"eks/main.tf": keyOnly, "dev.tfvars prod.tfvars": setsEnv, "common.tfvars": setsSize, "backend.hcl": setsBucket},
		root:  "eks",
		want:  []string{"dev: dev.tfvars backend.hcl ?size", "prod: prod.tfvars backend.hcl ?size"},
	}, {
		name:  "a backend file that either of two roots may take",
		files: map[string]string{"eks/main.tf vpc/main.tf": complete, "backends/dev.hcl": setsState},
		root:  "eks",
		want:  []string{"dev: backends/dev.hcl ?state"},
	}, {
		name:  "the files of the root above",
		files: map[string]string{"main.tf": partial, "bootstrap/main.tf": complete, "envs/dev/main.tfvars": setsEnv, "envs/dev/backend.hcl": setsState},
		root:  "bootstrap",
		want:  []string{":"},
	}, {
		name: "distant files that name the root",
		files: map[string]string{
			"stacks/eks/main.tf stacks/vpc/main.tf": partial, "envs/dev/eks.tfvars": setsEnv, "envs/dev/eks.tfbackend envs/dev/vpc.tfbackend": setsState,
		},
		root: "stacks/eks",
		want: []string{"dev: envs/dev/eks.tfvars envs/dev/eks.tfbackend"},
	}, {
		name:  "distant files that do not",
		files: map[string]string{"stacks/eks/main.tf": complete, "envs/dev.tfvars envs/prod.tfvars": setsEnv},
		root:  "stacks/eks",
		want:  []string{": ?env"},
	}, {
		name:  "distant files of a root for each environment",
		files: map[string]string{"live/prod/main.tf": partial, "backends/dev.hcl backends/prod.hcl": setsState},
		root:  "live/prod",
		want:  []string{": backends/prod.hcl"},
	}, {
		name:  "one bucket for all roots",
		files: map[string]string{"live/prod/eks/main.tf": keyOnly, "backend.hcl": setsBucket},
		root:  "live/prod/eks",
		want:  []string{": backend.hcl"},
	}, {
		name:  "a bucket that the root has no need of",
		files: map[string]string{"live/prod/main.tf": complete, "backend.hcl": setsBucket},
		root:  "live/prod",
		want:  []string{":"},
	}})
}

func TestScripts(t *testing.T) {
	const workflow = ".github/workflows/apply.yml"
	const passesAll = `terraform -chdir=infra/eks init -backend-config="key=$ENV" && TF_VAR_size=3 terraform apply -var "env=$ENV"`
	const twoJobs = `
jobs:
  eks:
    defaults:
      run:
        working-directory: eks
    steps:
      - run: |
          terraform init -backend-config=key=$ENV
          terraform apply -var env=$ENV
  vpc:
    steps:
      - run: terraform apply -var size=3
        working-directory: ./vpc
`
	check(t, []layout{{
		name:  "a Makefile",
		files: map[string]string{"main.tf": complete, "Makefile": passesAll},
		want:  []string{": ?size !env ?state"},
	}, {
		name:  "a pipeline that names the root",
		files: map[string]string{"infra/eks/main.tf": complete, workflow: passesAll},
		root:  "infra/eks",
		want:  []string{": ?size !env ?state"},
	}, {
		name:  "a pipeline that names another",
		files: map[string]string{"infra/vpc/main.tf": complete, workflow: passesAll},
		root:  "infra/vpc",
		want:  []string{":"},
	}, {
		name:  "a Makefile's command for another root",
		files: map[string]string{"infra/eks/main.tf infra/vpc/main.tf": complete, "infra/Makefile": "x:\n\tcd eks && \\\n\tterraform init -backend-config=key=$K"},
		root:  "infra/vpc",
		want:  []string{":"},
	}, {
		name:  "a Makefile's command for any root",
		files: map[string]string{"infra/eks/main.tf infra/vpc/main.tf": complete, "infra/Makefile": "x:\n\tcd $(DIR) && terraform init -backend-config=key=$K"},
		root:  "infra/vpc",
		want:  []string{": ?state"},
	}, {
		name:  "a command that only asks another root for a value",
		files: map[string]string{"eks/main.tf vpc/main.tf": complete, "eks/Makefile": "terraform apply -var env=$(shell cd ../vpc && terraform output env)"},
		root:  "eks",
		want:  []string{": !env"},
	}, {
		name:  "the Makefile of the root above, which runs others too",
		files: map[string]string{"main.tf eks/main.tf": complete, "Makefile": "terraform -chdir=$(DIR) init -backend-config=key=$K"},
		root:  "eks",
		want:  []string{": ?state"},
	}, {
		name:  "the Makefile of the root above",
		files: map[string]string{"main.tf bootstrap/main.tf": complete, "Makefile": "terraform init -backend-config=key=$K"},
		root:  "bootstrap",
		want:  []string{":"},
	}, {
		name:  "a pipeline's step for another root",
		files: map[string]string{"eks/main.tf vpc/main.tf": complete, workflow: twoJobs},
		root:  "vpc",
		want:  []string{": !size"},
	}, {
		name:  "a pipeline's job for this root",
		files: map[string]string{"eks/main.tf vpc/main.tf": complete, workflow: twoJobs},
		root:  "eks",
		want:  []string{": !env ?state"},
	}, {
		name:  "a setting of another type of backend",
		files: map[string]string{"main.tf": complete, "Makefile": "terraform init -backend-config=prefix=$P"},
		want:  []string{":"},
	}, {
		name:  "a comment, and a setting that changes nothing",
		files: map[string]string{"main.tf": complete, "Makefile": "# TF_VAR_env=x\nterraform init -backend-config=bucket=b -backend-config=region=$R"},
		want:  []string{":"},
	}, {
		name:  "workspaces",
		files: map[string]string{"main.tf": complete, "dev.tfvars prod.tfvars": setsEnv, "Jenkinsfile": "sh 'terraform workspace select $ENV'"},
		want:  []string{"dev: dev.tfvars workspace=dev", "prod: prod.tfvars workspace=prod"},
	}})
}

func TestNamedListsTheRealNames(t *testing.T) {
	set := find(t, layout{files: map[string]string{"main.tf": complete, "dev.tfvars prod.tfvars": setsEnv}})
	if _, err := set.Named("prod"); err != nil {
		t.Error(err)
	}
	if _, err := set.Named("prdo"); err == nil {
		t.Error("a mistyped name was found")
	}
	if got := strings.Join(set.Names(), " "); got != "dev prod" {
		t.Errorf("the names are %s", got)
	}
	if set.Base.Doubts["env"] == "" {
		t.Error("the default of env is believed, though no environment has been chosen")
	}
}

func check(t *testing.T, layouts []layout) {
	t.Helper()
	for _, l := range layouts {
		t.Run(l.name, func(t *testing.T) {
			set := find(t, l)
			all := set.All
			if len(all) == 0 {
				all = append(all, set.Base)
			}
			var got []string
			for _, e := range all {
				got = append(got, describe(e))
			}
			if !slices.Equal(got, l.want) {
				t.Errorf("\n got %q\nwant %q", got, l.want)
			}
		})
	}
}

// find writes a layout's repository, and looks at its root from the top.
func find(t *testing.T, l layout) environments.Set {
	t.Helper()
	t.Chdir(t.TempDir())
	write(t, ".git/HEAD", "")
	for paths, text := range l.files {
		for path := range strings.FieldsSeq(paths) {
			write(t, path, text)
		}
	}
	tree := tfconfig.NewTree(files.Disk{}, filepath.Clean(l.root), "")
	if faults := tree.Faults(); len(faults) > 0 {
		t.Fatal(faults)
	}
	return new(environments.Finder).Find(tree.Root, settings.Project{})
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// describe lists an environment's files. A "?" marks what is in doubt, and a "!" a variable that a script overrides.
func describe(e environments.Environment) string {
	words := slices.Concat([]string{e.Name + ":"}, e.VarFiles, e.BackendConfig)
	if e.Workspace != "" {
		words = append(words, "workspace="+e.Workspace)
	}
	for _, name := range slices.Sorted(maps.Keys(e.Doubts)) {
		words = append(words, "?"+name)
	}
	for _, name := range slices.Sorted(maps.Keys(e.Overridden)) {
		words = append(words, "!"+name)
	}
	if e.StateErr != nil {
		words = append(words, "?state")
	}
	if e.Err != nil {
		words = append(words, "unusable")
	}
	return filepath.ToSlash(strings.Join(words, " "))
}
