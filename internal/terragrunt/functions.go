package terragrunt

import (
	"fmt"
	"runtime"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

// call evaluates one of Terragrunt's own functions. It returns false for any other.
func (c *config) call(name string, args []tfeval.Value) (tfeval.Value, bool) {
	if reason := whyNeverCalled(name); reason != "" {
		return tfeval.Unknown(name+"()", reason), true
	}
	if value, takesNothing := c.constant(name); takesNothing {
		return value, true
	}
	f, needsArgument := c.function(name)
	switch {
	case f == nil:
		return tfeval.Value{}, false
	case needsArgument && len(args) == 0:
		return tfeval.Failure(name+"()", "lacks an argument"), true
	case len(args) > 0 && !args[0].IsKnown():
		// Only the first has to be known. A later one is a fallback.
		return args[0], true
	case len(args) == 0:
		return f("", nil), true
	default:
		return f(args[0].Text(), args[1:]), true
	}
}

func whyNeverCalled(name string) string {
	switch {
	case name == "run_cmd" || name == "sops_decrypt_file":
		return "is never run"
	case strings.HasPrefix(name, "get_aws_"):
		return "would ask AWS"
	default:
		return ""
	}
}

// constant evaluates the functions that take no argument.
func (c *config) constant(name string) (tfeval.Value, bool) {
	switch name {
	case "get_terragrunt_dir":
		return pathValue(c.dir), true
	case "get_original_terragrunt_dir":
		return pathValue(c.originalDir), true
	case "get_repo_root", "get_path_from_repo_root", "get_path_to_repo_root":
		return c.repositoryPath(name), true
	case "get_platform":
		return tfeval.Text(runtime.GOOS), true
	case "get_terraform_command":
		// A unit is evaluated as it would be applied.
		return tfeval.Text("apply"), true
	case "get_terragrunt_source_cli_flag":
		return tfeval.Text(""), true
	case "get_terraform_commands_that_need_vars", "get_terraform_commands_that_need_locking", "get_terraform_commands_that_need_parallelism":
		// Of each list, only the commands that matter here are given.
		return tfeval.List(tfeval.Text("apply"), tfeval.Text("plan")), true
	case "get_terraform_commands_that_need_input":
		return tfeval.List(tfeval.Text("apply"), tfeval.Text("init"), tfeval.Text("plan")), true
	default:
		return tfeval.Value{}, false
	}
}

// function takes its first argument, or "" if there is none, and the rest.
type function func(first string, rest []tfeval.Value) tfeval.Value

func (c *config) function(name string) (f function, needsArgument bool) {
	switch name {
	case "get_env":
		return c.getEnv, true
	case "read_terragrunt_config":
		return c.readConfig, true
	case "file":
		return c.readFile, true
	case "fileexists":
		return c.fileExists, true
	case "read_tfvars_file":
		return c.readVariableFile, true
	case "abspath":
		// Unlike file, it starts where Terragrunt is run, even in an included file.
		return func(path string, _ []tfeval.Value) tfeval.Value { return pathValue(files.Under(c.originalDir, path)) }, true
	case "mark_as_read":
		return func(path string, _ []tfeval.Value) tfeval.Value { return tfeval.Text(path) }, true
	case "find_in_parent_folders":
		return c.findInParentFolders, false
	case "path_relative_to_include", "path_relative_from_include", "get_parent_terragrunt_dir":
		return func(label string, _ []tfeval.Value) tfeval.Value { return c.includePath(name, label) }, false
	default:
		return nil, false
	}
}

func (c *config) getEnv(name string, fallback []tfeval.Value) tfeval.Value {
	text, isSet := c.unit.loader.LookupEnv(name)
	switch {
	case isSet:
		return tfeval.Text(text).With(tfeval.Trace{IsPrivate: true, Sensitive: tfeval.MayNameSecret(name)})
	case len(fallback) > 0:
		return fallback[0]
	default:
		return tfeval.Failure(fmt.Sprintf("get_env(%q)", name), "is not set here")
	}
}
