package stack

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/terragrunt"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/internal/verbose"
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
	// An environment that cannot be used has no files.
	chosen, _ := s.chosen()
	for _, path := range chosen.VarFiles {
		fromRoot, _ := filepath.Rel(s.Dir, files.RealPath(path))
		flags.WriteString(" " + plain.Shell("-var-file="+fromRoot))
	}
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
// A unit's inputs are weaker still.
func (s *Stack) readVariables(c *code) []tfeval.Assignment {
	if s.plan != nil {
		return s.plannedVariables(c.tree)
	}
	// An environment that cannot be used has no files.
	chosen, _ := s.chosen()
	var all []tfeval.Assignment
	for name, reason := range chosen.Doubts {
		all = append(all, unknownVariable(name, reason))
	}
	all = append(all, s.environmentVariables()...)

	var extra terragrunt.Arguments
	if c.unit != nil {
		extra = c.unit.Arguments("apply")
	}
	for _, name := range extra.Environment.Keys() {
		if variable, isForTerraform := strings.CutPrefix(name, variablePrefix); isForTerraform {
			all = append(all, tfeval.Assignment{Name: variable, Value: new(extra.Environment.Get(name))})
		}
	}
	for _, path := range automaticFiles(c.tree) {
		all = append(all, fileVariables(c.tree, path)...)
	}
	for _, path := range chosen.VarFiles {
		all = append(all, fileVariables(c.tree, path)...)
	}
	for name, reason := range chosen.Overridden {
		all = append(all, unknownVariable(name, reason))
	}
	for _, flag := range extra.Flags {
		name, value, _ := strings.Cut(flag.Value, "=")
		switch flag.Name {
		case "var":
			all = append(all, tfeval.Assignment{Name: name, Text: value})
		case "var-file":
			all = append(all, fileVariables(c.tree, s.shown(flag.Value))...)
		}
	}
	// A file that is not known may set any variable.
	if gap := cmp.Or(c.variablesGap, extra.Gap); gap.Reason != "" {
		for address := range c.tree.Root.Named {
			if name, isVariable := strings.CutPrefix(address, "var."); isVariable {
				all = append(all, unknownVariable(name, "may be set by what is not known: "+gap.String()))
			}
		}
	}
	return slices.Concat(all, s.requestVariables(c.tree), c.fixed)
}

func unknownVariable(name, reason string) tfeval.Assignment {
	return tfeval.Assignment{Name: name, Gap: tfeval.Gap{Reference: "var." + name, Reason: reason, Optional: true}}
}

func (s *Stack) requestVariables(tree *tfconfig.Tree) []tfeval.Assignment {
	var all []tfeval.Assignment
	for _, v := range s.request.Variables {
		if v.File == "" {
			all = append(all, tfeval.Assignment{Name: v.Name, Text: v.Value})
		} else if path := findVariableFile(s.location, v.File); path != "" {
			all = append(all, fileVariables(tree, path)...)
		}
	}
	return all
}

const variablePrefix = "TF_VAR_"

func (s *Stack) environmentVariables() []tfeval.Assignment {
	var all []tfeval.Assignment
	for _, variable := range s.Environment().Variables {
		pair, isForTerraform := strings.CutPrefix(variable, variablePrefix)
		name, value, _ := strings.Cut(pair, "=")
		switch {
		case !isForTerraform:
		case s.isUpstream:
			// It may be meant only for the stack that is about to be applied.
			all = append(all, unknownVariable(name, "is set in this shell, which its stack may not have been applied from"))
		default:
			all = append(all, tfeval.Assignment{Name: name, Text: value})
		}
	}
	return all
}

// automaticFiles returns the files of variables that Terraform reads unasked, in its order.
func automaticFiles(tree *tfconfig.Tree) []string {
	dir := tree.Root.Dir
	var standard, auto []string
	for _, entry := range tree.Files.List(dir) {
		name := strings.TrimSuffix(entry.Name(), ".json")
		if name == "terraform.tfvars" {
			standard = append(standard, filepath.Join(dir, entry.Name()))
		} else if strings.HasSuffix(name, ".auto.tfvars") {
			auto = append(auto, filepath.Join(dir, entry.Name()))
		}
	}
	return slices.Concat(standard, auto)
}

func fileVariables(tree *tfconfig.Tree, path string) []tfeval.Assignment {
	var all []tfeval.Assignment
	for name, attribute := range tree.VariableFile(path) {
		all = append(all, tfeval.Assignment{Name: name, Expr: attribute.Expr})
	}
	return all
}

// doubtfulVariables returns, as unknown, the variables that are set by a tfvars
// file which Terraform reads only when it is told to.
func (s *Stack) doubtfulVariables() []tfeval.Assignment {
	dir := s.code().tree.Root.Dir
	// Those that always go with the root are not in doubt.
	chosen, _ := s.chosen()
	automatic := slices.Concat(automaticFiles(s.code().tree), chosen.VarFiles)
	var all []tfeval.Assignment
	for _, name := range s.variableFilesNear(dir) {
		path := filepath.Join(dir, name)
		if slices.Contains(automatic, path) {
			continue
		}
		// A file that cannot be read sets nothing.
		started := time.Now()
		body, err := tfconfig.Parse(s.codeFiles, path)
		s.opener.Log.RecordOnce(verbose.Variables, started, path, "only for its names", verbose.Outcome(err))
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
