package doctor

import (
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/provisioner"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// loginCommand is a provider's exec, as far as it is known.
type loginCommand struct {
	program string
	// args has "" for each that is not known.
	args []string
}

// loginCommandOf returns false unless the provider is sure to run a command.
func loginCommandOf(p *wiring.Provider) (loginCommand, bool) {
	block := p.Given(wiring.Exec)
	// A static credential switches the command off.
	mayBeOff := hasAnyCredential(p, staticSettings()...)
	if !block.IsSet() || block.Get("command").Text() == "" || mayBeOff {
		return loginCommand{}, false
	}
	c := loginCommand{program: provisioner.ProgramName(block.Get("command").Text())}
	for _, arg := range block.Get("args").Items() {
		c.args = append(c.args, arg.Text())
	}
	return c, true
}

// unwrapped returns the command that a wrapper, such as aws-vault or a shell, runs.
func (c loginCommand) unwrapped() loginCommand {
	if provisioner.IsShell(c.program) && len(c.args) == 2 && c.args[0] == "-c" {
		words := strings.Fields(c.args[1])
		// A pipeline or a list of commands may print anything.
		if len(words) == 0 || strings.ContainsAny(c.args[1], "|&;<>$`'\"\n") {
			return c
		}
		return loginCommand{program: provisioner.ProgramName(words[0]), args: words[1:]}
	}
	i := slices.Index(c.args, "--")
	if c.program != "aws-vault" || i < 0 || i+1 == len(c.args) {
		return c
	}
	return loginCommand{program: provisioner.ProgramName(c.args[i+1]), args: c.args[i+2:]}
}

// has reports whether the command has any of some words, or flags with their values as FLAG=VALUE.
func (c loginCommand) has(words ...string) bool {
	for i, arg := range c.args {
		flag, _, _ := strings.Cut(arg, "=")
		if slices.Contains(words, arg) || slices.Contains(words, flag) || i > 0 && slices.Contains(words, c.args[i-1]+"="+arg) {
			return true
		}
	}
	return false
}

// runs reports whether the command has some words in a row, such as a service and its subcommand.
func (c loginCommand) runs(subcommand string) bool {
	return strings.Contains(" "+strings.Join(c.args, " ")+" ", " "+subcommand+" ")
}

// isOwnScript reports whether a shell runs something that is not seen to need a cloud's program.
func (c loginCommand) isOwnScript() bool {
	cloudPrograms := []string{"aws", "aws-iam-authenticator", "az", "doctl", "gcloud", "gke-gcloud-auth-plugin", "kubelogin", "oci"}
	return provisioner.IsShell(c.program) && !slices.ContainsFunc(cloudPrograms, c.runs)
}
