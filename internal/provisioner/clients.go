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
			pinningVariables: []string{"HOME", "KUBECONFIG"},
			online: strings.Fields(`annotate api-resources api-versions apply attach auth autoscale certificate cluster-info cordon cp
				create debug delete describe diff drain edit events exec explain expose get label logs patch port-forward proxy
				replace rollout run scale set taint top uncordon version wait`),
			offlineFlags: []string{"--client", "--client=true", "--local", "--local=true", "--dry-run", "--dry-run=client", "--dry-run=true", "--help", "-h"},
		},
		"helm": {
			pinningFlags:     []string{"--kube-context", "--kubeconfig", "--kube-apiserver"},
			pinningVariables: []string{"HOME", "KUBECONFIG", "HELM_KUBECONTEXT", "HELM_KUBEAPISERVER"},
			online:           strings.Fields("del delete get hist history install list ls rollback status test un uninstall upgrade"),
			offlineFlags:     []string{"--dry-run", "--dry-run=client", "--help", "-h"},
		},
	}
})

// isUnpinned reports whether the command needs a cluster, and is sure to name none.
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
	takeValue := strings.Fields(`-f --filename -k --kustomize -n --namespace -l --selector -p --patch
		--values --set --set-string --version`)
	for i, arg := range c.ownArgs() {
		isValue := i > 0 && slices.Contains(takeValue, c.args[i-1])
		if strings.HasPrefix(arg, UnknownText) && !isValue {
			return true
		}
	}
	return false
}
