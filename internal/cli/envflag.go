package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
)

// envFlag adds --env, whose names complete from the directory that the command line has so far.
func envFlag(cmd *cobra.Command, env *string) {
	cmd.Flags().StringVar(env, "env", "", "use the var files, backend settings and workspace of the environment with this `NAME`")
	completeFlag(cmd, "env", completeEnvironments)
}

func allEnvsFlag(cmd *cobra.Command, all *bool) {
	cmd.Flags().BoolVar(all, "all-envs", false, "take every environment of a Terraform directory, such as dev and prod")
}

func completeEnvironments(cmd *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	dir := "."
	if flag := cmd.Flags().Lookup("dir"); flag != nil {
		dir = flag.Value.String()
	}
	if len(args) > 0 && files.Exists(args[0]) {
		dir = args[0]
	}
	// Only some commands have this flag, and map always looks below.
	recursive, _ := cmd.Flags().GetBool("recursive")
	search := stack.Search{Recursive: recursive || cmd.Name() == "map", AllEnvs: true}
	// A directory that cannot be read has nothing to offer.
	locations, _ := stack.NewOpener(cloud.NewPool(), 0).FindIn(dir, search, stack.Request{Offline: true})

	var names []cobra.Completion
	for _, l := range locations {
		if l.Env != "" && inert(l.Env) {
			names = append(names, l.Env)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), cobra.ShellCompDirectiveNoFileComp
}

// withEnv returns the words of a command that takes contexts. --env is for a directory, by default this one.
func (a *app) withEnv(words []string) ([]string, error) {
	if a.env == "" {
		return words, nil
	}
	if len(words) == 0 {
		return []string{"."}, nil
	}
	for _, word := range words {
		if !isPath(word) {
			return nil, usageError{problem.New("--env is for a directory, and %q is a context", word).Try("write a directory as . or ./DIR")}
		}
	}
	return words, nil
}

// notePairing says which files a stack is applied with, if any.
func (a *app) notePairing(pairing string) {
	if pairing != "" {
		a.statusf("%s", pairing)
	}
}
