package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/naming"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/terminal"
	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
)

const defaultNamespace = "default"

func (a *app) nsCommand() *cobra.Command {
	var format string
	var pick bool
	cmd := &cobra.Command{
		Use:   "ns [NAME|-]",
		Short: "Print or set the current context's namespace",
		Long: `Print the current context's namespace, or set it; - is the previous one.

The cluster is not asked whether the namespace exists. Only Tab and --pick ask it.`,
		Example:           examples("", "ns", "Switch, and back again", "ns kube-system", "", "ns -", "Pick from the cluster's namespaces", "ns --pick"),
		Args:              arguments(0, 1, "at most one namespace"),
		ValidArgsFunction: firstOnly(a.completeNamespaces),
		RunE: func(cmd *cobra.Command, args []string) error {
			if pick && len(args) > 0 {
				return usage("--pick takes no namespace")
			}
			if pick {
				namespace, err := a.pickNamespace(cmd.Context())
				if err != nil {
					return err
				}
				args = []string{namespace}
			}
			if len(args) > 0 {
				if err := a.setNamespace(cmd.Context(), a.store(), args[0]); err != nil || format == "" {
					return err
				}
			}
			return a.printNamespace(format)
		},
	}
	cmd.Flags().BoolVar(&pick, "pick", false, "choose among the cluster's namespaces")
	outputFlag(cmd, &format)
	return cmd
}

func (a *app) printNamespace(format string) error {
	o, err := a.store().Outline()
	if err == nil {
		err = checkCurrent(o.Current, o.Has(o.Current))
	}
	if err != nil {
		return err
	}
	namespace := cmp.Or(o.Summary(o.Current, "").Namespace, defaultNamespace)
	if format != formatJSON {
		return a.printLines(namespace)
	}
	return printJSON(a.Out, struct {
		Context   string `json:"context"`
		Namespace string `json:"namespace"`
	}{o.Current, namespace})
}

func (a *app) setNamespace(ctx context.Context, store kubeconfig.Store, word string) error {
	if word != "-" {
		if err := naming.CheckNamespace(word); err != nil {
			return usageError{err}
		}
	}
	overlay, _ := terminal.Split(store.Paths)
	var current, former, namespace string
	_, err := store.Update(ctx, "", func(config *api.Config) error {
		current = config.CurrentContext
		entry := config.Contexts[current]
		if err := checkCurrent(current, entry != nil); err != nil {
			return err
		}
		namespace = word
		if word == "-" {
			namespace = previousNamespace(store, current).get()
			if namespace == "" {
				return problem.New("context %q has no previous namespace yet", current).Run("kubectl tfctx ns NAME")
			}
		}
		former = cmp.Or(entry.Namespace, defaultNamespace)
		if former != namespace && overlay.Path == "" {
			entry.Namespace = namespace
		}
		return nil
	})
	if err == nil && overlay.Path != "" {
		err = overlay.SetNamespace(ctx, a.userStore(), current, namespace)
	}
	if err != nil {
		return err
	}
	a.remember(previousNamespace(store, current), former, namespace)
	a.statusf("the namespace of %q is %q", current, namespace)
	return nil
}
