package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/settings"
)

// choice is a flag that takes one of a few words.
type choice struct {
	value   *string
	allowed []string
}

func (c choice) String() string { return *c.value }

func (c choice) Type() string { return "string" }

func (c choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("use %s", problem.Choices(c.allowed))
	}
	*c.value = value
	return nil
}

// choiceFlag adds a flag whose values are checked, listed in help and completed.
func choiceFlag(cmd *cobra.Command, value *string, name, short, help string, allowed ...string) {
	cmd.Flags().VarP(choice{value, allowed}, name, short, help+": "+problem.Choices(allowed))
	completeFlag(cmd, name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp))
}

func completeFlag(cmd *cobra.Command, name string, complete cobra.CompletionFunc) {
	if err := cmd.RegisterFlagCompletionFunc(name, complete); err != nil {
		panic(err) // a flag's name is misspelt in the code
	}
}

const formatJSON = "json"

// outputFlag adds -o, which always offers JSON.
func outputFlag(cmd *cobra.Command, value *string, others ...string) {
	choiceFlag(cmd, value, "output", "o", "the output `FORMAT`", append(others, formatJSON)...)
}

func trustFlag(cmd *cobra.Command, hosts *[]string) {
	cmd.Flags().StringSliceVar(hosts, "trust-server", nil, "allow your credentials to go to this `HOST` when a state or a checkout names it (repeatable)")
}

func authFlag(cmd *cobra.Command, value *string) {
	choiceFlag(cmd, value, "auth", "", "the `PROGRAM` that logs in, the cloud's own or tfctx", settings.VendorAuth, settings.BuiltinAuth)
}
