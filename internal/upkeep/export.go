package upkeep

import (
	"fmt"
	"maps"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/private"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
)

// Exported is a kubeconfig that needs no other file.
type Exported struct {
	YAML []byte
	// WithSecrets names the contexts whose keys, tokens or passwords are in it.
	WithSecrets []string
	// Warnings say what was left out, and what the other machine has to have.
	Warnings []error
}

// Export copies some contexts with their clusters and users. A single context is made
// the current one. Among several none is, so that the reader has to choose.
func Export(store kubeconfig.Store, names []string) (Exported, error) {
	config, err := store.Load()
	if err != nil {
		return Exported{}, err
	}
	var result Exported
	all := api.NewConfig()
	set := contexts.New(config)
	for _, name := range names {
		one, err := private.Extract(config, name)
		if err != nil {
			return Exported{}, err
		}
		held := Entry{Kind: Context, Name: name}.contentIn(one)
		if held.user == nil && held.context.AuthInfo != "" {
			return Exported{}, problem.New("context %q has no user %q in the kubeconfig", name, held.context.AuthInfo).
				Try("sync it again, or mend it with kubectl config set-context")
		}
		notes, err := makePortable(held)
		if err != nil {
			return Exported{}, fmt.Errorf("context %q: %w", name, err)
		}
		if c := set.Named(name); c.IsForwarded() {
			held.cluster.Server = c.Server()
			held.cluster.TLSServerName = ""
			notes = append(notes, "it has the cluster's own server, and not this machine's port "+c.Tunnel().Address)
		}
		for _, note := range notes {
			result.Warnings = append(result.Warnings, fmt.Errorf("context %q: %s", name, note))
		}
		// What login-env sets may be a secret, whatever its name.
		ours, _ := mark.Read(config.Contexts[name].Extensions)
		if held.holdsSecret() || len(ours.LoginEnv) > 0 {
			result.WithSecrets = append(result.WithSecrets, name)
		}
		maps.Copy(all.Contexts, one.Contexts)
		maps.Copy(all.Clusters, one.Clusters)
		maps.Copy(all.AuthInfos, one.AuthInfos)
	}
	if len(names) == 1 {
		all.CurrentContext = names[0]
	}
	result.YAML, err = clientcmd.Write(*all)
	return result, err
}
