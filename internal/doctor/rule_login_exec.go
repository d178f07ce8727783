package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/provisioner"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// whatItDoesInstead says what a command does that is sure to print no ExecCredential, or is "".
func (c loginCommand) whatItDoesInstead() string {
	const bareToken = "prints a token in another form than the ExecCredential that is needed"
	// A query or a format can give any shape.
	isShaped := c.has("--query", "--format") && slices.ContainsFunc(c.args, func(arg string) bool {
		return arg == "" || strings.Contains(arg, "ExecCredential")
	})
	switch {
	case provisioner.FetchesKubeconfig(c.program, c.args) || c.program == "kubelogin" && c.has("convert-kubeconfig"):
		return "edits a kubeconfig, and prints no credential"
	case isShaped:
		return ""
	case c.program == "aws" && c.has("get-token") && c.has("--output=text", "--output=table", "--query=status.token"),
		c.program == "aws-iam-authenticator" && c.has("--token-only") && !c.has("--token-only=false"),
		c.program == "az" && c.has("get-access-token"),
		c.program == "gcloud" && c.has("print-access-token", "print-identity-token", "config-helper"):
		return bareToken
	case c.program == "aws" && !c.has("get-token") && c.has("describe-cluster", "get-caller-identity", "assume-role", "login"),
		c.program == "az" && len(c.args) > 0 && c.args[0] == "login",
		c.program == "gcloud" && c.runs("auth login"):
		return "prints no credential for a cluster"
	default:
		return ""
	}
}

func execWithoutCredential(p *wiring.Provider) []Finding {
	command, isRun := loginCommandOf(p)
	does := command.unwrapped().whatItDoesInstead()
	if !isRun || does == "" {
		return nil
	}
	f := Finding{
		Severity:  Error,
		at:        placeOf(p, wiring.Exec),
		Message:   fmt.Sprintf("The login of %s runs a command of %s that %s.", p.Address, command.unwrapped().program, does),
		Terraform: "getting credentials: decoding stdout; or exec plugin is configured to use API version ..., plugin returned version ...",
		Advice:    "Run the command that prints one: aws eks get-token, kubelogin get-token or gke-gcloud-auth-plugin.",
	}
	change, applies := toGetToken(command.unwrapped())
	if applies && !provisioner.IsShell(command.program) {
		f.offer(p, "", change)
		return []Finding{f}
	}
	f.offerLogin(p, wiring.Exec)
	// The usual login would be another user than one that the command chooses.
	userFlags := []string{"--profile", "--role-arn", "--role", "-r", "--admin", "--account", "--impersonate-service-account", "--"}
	choosesUser := command.has(userFlags...) || command.unwrapped().has(userFlags...)
	if choosesUser || !p.Given(wiring.Exec).Get("env").IsEmpty() {
		f.mend = func(x *patch) { x.leave("choose who logs in: the command has settings of its own") }
	}
	return []Finding{f}
}

// toGetToken returns the change for a command whose program has a get-token that takes the same flags.
func toGetToken(c loginCommand) (change func(providerCode) bool, applies bool) {
	const aksServerID = "6dae42f8-4368-4678-94ff-3960e28e3630"
	var replacements, added []string
	switch {
	case c.has("--kubeconfig", "--context", "--alias", "--user-alias", "--dry-run", "--verbose", "--assume-role-arn", "--proxy-url", "--query"):
		return nil, false
	case c.program == "kubelogin":
		replacements = []string{`"convert-kubeconfig"`, `"get-token"`}
		if !c.has("--server-id") {
			added = []string{`"--server-id"`, quote(aksServerID)}
		}
	case c.program == "aws" && c.has("update-kubeconfig", "get-token"):
		replacements = []string{`"update-kubeconfig"`, `"get-token"`, `"--name"`, `"--cluster-name"`, `"--name=`, `"--cluster-name=`}
		replacements = append(replacements, `"text"`, `"json"`, `"table"`, `"json"`, `"--output=text"`, `"--output=json"`)
	default:
		return nil, false
	}

	return func(code providerCode) bool {
		args := code.find(wiring.Exec).find("args")
		if args == nil || len(itemsOf(args.value)) == 0 {
			return false
		}
		args.value = strings.NewReplacer(replacements...).Replace(args.value)
		if len(added) > 0 {
			args.value = appendToList(args.value, strings.Join(added, ", "))
		}
		return true
	}, true
}
