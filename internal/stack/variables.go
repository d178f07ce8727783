package stack

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

// Variable is one --var, with a name and a value, or else one --var-file.
type Variable struct{ Name, Value, File string }

// CheckVariableFiles refuses a --var-file that none of some directories can find.
func CheckVariableFiles(variables []Variable, dirs []string) error {
	for _, v := range variables {
		canFind := func(dir string) bool { return findVariableFile(dir, v.File) != "" }
		if v.File != "" && !slices.ContainsFunc(dirs, canFind) {
			return problem.New("--var-file: there is no file %s", v.File).Try("name it from the root, or from here")
		}
	}
	return nil
}

// findVariableFile looks in the root, as Terraform would, and then in the current
// directory. It returns "" if the file is in neither.
func findVariableFile(dir, name string) string {
	for _, path := range []string{filepath.Join(dir, name), name} {
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			return path
		}
	}
	return ""
}

// VariableFlags returns the flags that give Terraform the stack's variables,
// each after a space. The values are left out, since they may be secrets.
func (s *Stack) VariableFlags() string {
	var flags strings.Builder
	for _, v := range s.request.Variables {
		if v.File != "" {
			flags.WriteString(" " + plain.Shell("-var-file="+v.File))
		} else {
			flags.WriteString(" -var " + plain.Shell(v.Name+"=VALUE"))
		}
	}
	return flags.String()
}

// readVariables returns all that sets the root's variables, from the weakest to the strongest.
func (s *Stack) readVariables() []tfeval.Assignment {
	all := slices.Concat(s.unitInputs(), s.environmentVariables())
	for _, path := range s.automaticFiles() {
		all = append(all, s.fileVariables(path)...)
	}
	for _, v := range s.request.Variables {
		if v.File == "" {
			all = append(all, tfeval.Assignment{Name: v.Name, Text: v.Value})
		} else if path := findVariableFile(s.location, v.File); path != "" {
			all = append(all, s.fileVariables(path)...)
		}
	}
	return all
}

func (s *Stack) environmentVariables() []tfeval.Assignment {
	var all []tfeval.Assignment
	for _, variable := range s.Environment().Variables {
		if pair, isForTerraform := strings.CutPrefix(variable, "TF_VAR_"); isForTerraform {
			name, value, _ := strings.Cut(pair, "=")
			all = append(all, tfeval.Assignment{Name: name, Text: value})
		}
	}
	return all
}

// automaticFiles returns the files of variables that Terraform reads unasked, in its order.
func (s *Stack) automaticFiles() []string {
	dir := s.code().Root.Dir
	var standard, auto []string
	for _, entry := range s.codeFiles.List(dir) {
		name := strings.TrimSuffix(entry.Name(), ".json")
		if name == "terraform.tfvars" {
			standard = append(standard, filepath.Join(dir, entry.Name()))
		} else if strings.HasSuffix(name, ".auto.tfvars") {
			auto = append(auto, filepath.Join(dir, entry.Name()))
		}
	}
	return slices.Concat(standard, auto)
}

func (s *Stack) fileVariables(path string) []tfeval.Assignment {
	var all []tfeval.Assignment
	for name, attribute := range s.code().VariableFile(path) {
		all = append(all, tfeval.Assignment{Name: name, Expr: attribute.Expr})
	}
	return all
}

// doubtfulVariables returns, as unknown, the variables that are set by a tfvars
// file which Terraform reads only when it is told to.
func (s *Stack) doubtfulVariables() []tfeval.Assignment {
	dir := s.code().Root.Dir
	automatic := s.automaticFiles()
	var all []tfeval.Assignment
	for _, name := range s.variableFilesNear(dir) {
		path := filepath.Join(dir, name)
		if slices.Contains(automatic, path) {
			continue
		}
		// A file that cannot be read sets nothing.
		body, _ := tfconfig.Parse(s.codeFiles, path)
		attributes, _ := body.JustAttributes()
		for variable := range attributes {
			gap := tfeval.Gap{Reference: "var." + variable, Reason: "may be set by " + name}
			all = append(all, tfeval.Assignment{Name: variable, Gap: gap})
		}
	}
	return all
}

// variableFilesNear returns the names of the tfvars files in a directory and in its folders.
func (s *Stack) variableFilesNear(dir string) []string {
	var names []string
	for _, entry := range s.codeFiles.List(dir) {
		names = append(names, entry.Name())
		for _, inner := range s.codeFiles.List(filepath.Join(dir, entry.Name())) {
			names = append(names, filepath.Join(entry.Name(), inner.Name()))
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return filepath.Ext(name) != ".tfvars" })
}

// unitInputs returns the literal inputs of a Terragrunt unit. If the unit includes
// another file or works its inputs out, any variable may be set, and so its
// default says nothing.
func (s *Stack) unitInputs() []tfeval.Assignment {
	dir, _ := s.workdir()
	if !dir.IsUnit {
		return nil
	}
	// Whatever cannot be parsed is left out.
	body, _ := tfconfig.Parse(s.codeFiles, filepath.Join(dir.Named, tfconfig.UnitFile))
	attributes, _ := body.JustAttributes()
	hasInclude := len(tfconfig.BlocksIn(body, "include")) > 0 || len(tfconfig.BlocksIn(body, "include", "name")) > 0
	var inputs []hcl.KeyValuePair
	var notWrittenOut hcl.Diagnostics
	if attribute := attributes["inputs"]; attribute != nil {
		inputs, notWrittenOut = hcl.ExprMap(attribute.Expr)
	}

	var all []tfeval.Assignment
	for address := range s.code().Root.Named {
		name, isVariable := strings.CutPrefix(address, "var.")
		if isVariable && (hasInclude || notWrittenOut.HasErrors()) {
			gap := tfeval.Gap{Reference: address, Reason: "may be set by Terragrunt", Optional: true}
			all = append(all, tfeval.Assignment{Name: name, Gap: gap})
		}
	}
	for _, input := range inputs {
		all = append(all, tfeval.Assignment{Name: tfconfig.LiteralString(input.Key), Expr: input.Value})
	}
	return all
}
