package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/kube"
	"github.com/tfctx/kubectl-tfctx/internal/naming"
	"github.com/tfctx/kubectl-tfctx/internal/private"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

const defaultNamespace = "default"

func (a *app) nsCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "ns [NAME|-]",
		Short: "Print or set the current context's namespace",
		Long: `Print the current context's namespace, or set it; - is the previous one.

The cluster is not asked whether the namespace exists. Only Tab asks it.`,
		Example:           examples("", "ns", "Switch, and back again", "ns kube-system", "", "ns -"),
		Args:              arguments(0, 1, "at most one namespace"),
		ValidArgsFunction: firstOnly(a.completeNamespaces),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				if err := a.setNamespace(cmd.Context(), args[0]); err != nil || format == "" {
					return err
				}
			}
			return a.printNamespace(format)
		},
	}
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

func (a *app) setNamespace(ctx context.Context, word string) error {
	if word != "-" {
		if err := naming.CheckNamespace(word); err != nil {
			return usageError{err}
		}
	}
	store := a.store()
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
		if former != namespace {
			entry.Namespace = namespace
		}
		return nil
	})
	if err != nil {
		return err
	}
	a.remember(previousNamespace(store, current), former, namespace)
	a.statusf("the namespace of %q is %q", current, namespace)
	return nil
}

// namespaceDeadline leaves time for a login program to start.
const namespaceDeadline = 2 * time.Second

// completeNamespaces asks the cluster and, failing that, offers what is known here.
func (a *app) completeNamespaces(cmd *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	store := a.store()
	config, err := store.Load()
	if err == nil {
		config, err = private.Extract(config, config.CurrentContext)
	}
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), namespaceDeadline)
	defer cancel()
	names, err := kube.Namespaces(ctx, config)
	if err != nil {
		names = []string{defaultNamespace, config.Contexts[config.CurrentContext].Namespace, previousNamespace(store, config.CurrentContext).get()}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, typed) || naming.CheckNamespace(name) != nil })
	slices.Sort(names)
	return slices.Compact(names), cobra.ShellCompDirectiveNoFileComp
}
