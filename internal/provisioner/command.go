package provisioner

import (
	"slices"
	"strings"
	"sync"
)

// client is what is known of kubectl or helm.
type client struct {
	// pinningFlags and pinningVariables each choose the cluster. The first flag takes a context.
	pinningFlags, pinningVariables []string
	// online has the subcommands that talk to a cluster, unless one of the offlineFlags is given.
	online, offlineFlags []string
}

var clients = sync.OnceValue(func() map[string]client {
	return map[string]client{
		"kubectl": {
			pinningFlags:     []string{"--context", "--kubeconfig", "--server", "-s", "--cluster"},
			pinningVariables: []string{"KUBECONFIG"},
			online: strings.Fields(`annotate api-resources api-versions apply attach auth autoscale certificate cluster-info cordon cp
				create debug delete describe diff drain edit events exec explain expose get label logs patch port-forward proxy
				replace rollout run scale set taint top uncordon version wait`),
			offlineFlags: []string{"--client", "--client=true", "--local", "--local=true", "--dry-run", "--dry-run=client", "--dry-run=true", "--help", "-h"},
		},
		"helm": {
			pinningFlags:     []string{"--kube-context", "--kubeconfig", "--kube-apiserver"},
			pinningVariables: []string{"KUBECONFIG", "HELM_KUBECONTEXT", "HELM_KUBEAPISERVER"},
			online:           strings.Fields("del delete get hist history install list ls rollback status test un uninstall upgrade"),
			offlineFlags:     []string{"--dry-run", "--dry-run=client", "--help", "-h"},
		},
	}
})

// command is one simple command, without what only wraps it.
type command struct {
	program     string
	args        []string
	hasVariable func(name string) bool
}

// programIndex returns the word that names the program, past such as "sudo" and "timeout 60".
func programIndex(words []string) int {
	wrappers := []string{"aws-vault", "command", "env", "exec", "nice", "nohup", "sudo", "timeout", "xargs"}
	if !slices.Contains(wrappers, ProgramName(words[0])) || slices.Contains(words, "-v") && words[0] == "command" {
		return 0
	}
	isKnown := func(word string) bool {
		name := ProgramName(word)
		return name == "kubectl" || name == "helm" || name == "aws" || name == "az" || name == "gcloud"
	}
	return max(slices.IndexFunc(words, isKnown), 0)
}

// ownArgs leaves out those after "--", which are for a program in a pod.
func (c command) ownArgs() []string {
	if i := slices.Index(c.args, "--"); i >= 0 {
		return c.args[:i]
	}
	return c.args
}

// subcommand returns the first word that is neither a flag nor the value of one.
func (c command) subcommand() string {
	takeValue := []string{"-n", "--namespace", "--as", "--user", "--token", "--request-timeout", "-v"}
	for i, arg := range c.args {
		isValue := i > 0 && slices.Contains(takeValue, c.args[i-1])
		if !strings.HasPrefix(arg, "-") && !isValue {
			return arg
		}
	}
	return ""
}

func (c command) hasFlag(flags ...string) bool {
	return slices.ContainsFunc(c.ownArgs(), func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return slices.Contains(flags, name)
	})
}

func (c command) isUnpinned() bool {
	known := clients()[c.program]
	isOffline := func(arg string) bool { return slices.Contains(known.offlineFlags, arg) }
	if !slices.Contains(known.online, c.subcommand()) || slices.ContainsFunc(c.ownArgs(), isOffline) {
		return false
	}
	return !c.hasFlag(known.pinningFlags...) && !slices.ContainsFunc(known.pinningVariables, c.hasVariable) && !c.mayHaveMoreFlags()
}

// mayHaveMoreFlags reports whether a word that is not known, and is no flag's value, may hold flags.
func (c command) mayHaveMoreFlags() bool {
	for i, arg := range c.ownArgs() {
		followsFlag := i > 0 && strings.HasPrefix(c.args[i-1], "-") && !strings.Contains(c.args[i-1], "=")
		if strings.HasPrefix(arg, UnknownText) && !followsFlag {
			return true
		}
	}
	return false
}

func (c command) fetchesKubeconfig() bool { return FetchesKubeconfig(c.program, c.args) }

// FetchesKubeconfig reports whether a command is a vendor's for writing a cluster into a kubeconfig.
func FetchesKubeconfig(program string, args []string) bool {
	verbs := map[string]string{
		"aws":    "update-kubeconfig",
		"az":     "get-credentials",
		"doctl":  "save",
		"eksctl": "write-kubeconfig",
		"gcloud": "get-credentials",
		"oci":    "create-kubeconfig",
	}
	return verbs[program] != "" && slices.Contains(args, verbs[program])
}

func (c command) namesDestination() bool {
	return c.hasFlag("--kubeconfig", "--file", "-f", "--dry-run") || c.hasVariable("KUBECONFIG")
}

// mayChooseContext reports whether the command switches the context, or runs code that cannot be seen and may.
func (c command) mayChooseContext(asWritten string) bool {
	switch c.program {
	case "kubectl":
		isSwitch := func(arg string) bool { return arg == "use-context" || arg == "use" || arg == "ctx" || arg == "tfctx" }
		return slices.ContainsFunc(c.args, isSwitch)
	case "helm":
		return false
	case ".", "source", "eval", "alias", "kubectx", "kubie", "kind", "k3d", "minikube", "tsh", "set":
		return c.program != "set" || slices.ContainsFunc(c.args, func(arg string) bool { return strings.HasPrefix(arg, "KUBECONFIG=") })
	default:
		isUnknown := strings.Contains(asWritten, UnknownName) || strings.Contains(asWritten, UnknownText)
		return isUnknown || IsShell(c.program) || strings.HasSuffix(c.program, ".sh") || strings.HasPrefix(asWritten, "./")
	}
}
