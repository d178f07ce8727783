package provisioner

import (
	"slices"
	"strings"
)

// FetchesKubeconfig reports whether a command is a vendor's for writing a cluster into a kubeconfig.
func FetchesKubeconfig(program string, args []string) bool {
	verbs := map[string]string{
		"aws":    "update-kubeconfig",
		"az":     "get-credentials",
		"doctl":  "save",
		"eksctl": "write-kubeconfig",
		"gcloud": "get-credentials",
		"oci":    "create-kubeconfig",
		"yc":     "get-credentials",
	}
	return verbs[program] != "" && slices.Contains(args, verbs[program])
}

// destination returns the kubeconfig that a vendor's command is told to write, or "".
func (c command) destination() string {
	for i, arg := range c.args {
		flag, file, hasValue := strings.Cut(arg, "=")
		if !hasValue && i+1 < len(c.args) {
			file = c.args[i+1]
		}
		if slices.Contains([]string{"--kubeconfig", "--file", "-f"}, flag) {
			return file
		}
	}
	return ""
}

func isOwnKubeconfig(path string) bool {
	return strings.HasSuffix(strings.ReplaceAll(path, `\`, "/"), ".kube/config")
}

// switchesContext reports whether the command is one that makes a context current.
func (c command) switchesContext() bool {
	has := func(words ...string) bool {
		return slices.ContainsFunc(c.args, func(arg string) bool { return slices.Contains(words, arg) })
	}
	switch c.program {
	case "kubectl":
		setsCurrent := has("use-context", "use") || has("set") && has("current-context")
		isPlugin := c.subcommand() == "ctx" || c.subcommand() == "tfctx"
		return isPlugin || c.subcommand() == "config" && setsCurrent
	case "kubectx", "kubie", "kind", "k3d", "minikube", "tsh":
		return true
	case "oc":
		return has("login")
	case "civo", "doctl", "eksctl", "gcloud", "ibmcloud", "kops", "scw", "talosctl", "vcluster":
		makesCluster := has("cluster", "clusters") && has("create", "create-auto")
		savesConfig := has("cluster", "kubernetes") && has("config")
		return makesCluster || savesConfig || has("kubeconfig", "kubecfg", "connect")
	case "cp", "mv", "ln", "scp", "install", "tee":
		return len(c.args) > 0 && isOwnKubeconfig(c.args[len(c.args)-1])
	default:
		return false
	}
}

// runsUnseenCode reports whether the command runs code that cannot be read here, and so may choose a context.
func (c command) runsUnseenCode() bool {
	if _, isClient := clients()[c.program]; isClient {
		return false
	}
	isRunner := slices.Contains([]string{".", "source", "eval", "alias", "make"}, c.program) || IsShell(c.program)
	isScript := strings.HasSuffix(c.program, ".sh") || strings.HasPrefix(c.path, "./")
	return isRunner || isScript || hasStandIn(c.path)
}

// setsKubeconfigInCmd reports whether the command is "set KUBECONFIG=...", as Windows has it.
func (c command) setsKubeconfigInCmd() bool {
	return c.program == "set" && len(c.args) > 0 && strings.HasPrefix(c.args[0], "KUBECONFIG=")
}
