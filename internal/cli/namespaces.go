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
	"github.com/tfctx/kubectl-tfctx/internal/picker"
	"github.com/tfctx/kubectl-tfctx/internal/private"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// This file asks a cluster for its namespaces, for Tab and for the picker.

const (
	// tabDeadline leaves time for a login program to start.
	tabDeadline    = 2 * time.Second
	pickerDeadline = 30 * time.Second
)

// contextAlone returns a kubeconfig with one context, which is the current one if the name is "".
func (a *app) contextAlone(name string) (*api.Config, error) {
	config, err := a.store().Load()
	if err != nil {
		return nil, err
	}
	name = cmp.Or(name, config.CurrentContext)
	if err := checkCurrent(name, config.Contexts[name] != nil); err != nil {
		return nil, err
	}
	return private.Extract(config, name)
}

// completeNamespaces asks the cluster and, failing that, offers what is known here. An argument names the context.
func (a *app) completeNamespaces(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	config, err := a.contextAlone(strings.Join(args, " "))
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), tabDeadline)
	defer cancel()
	names, err := kube.Namespaces(ctx, config)
	if err != nil {
		names = []string{defaultNamespace, config.Contexts[config.CurrentContext].Namespace, previousNamespace(a.store(), config.CurrentContext).get()}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, typed) || naming.CheckNamespace(name) != nil })
	slices.Sort(names)
	return slices.Compact(names), cobra.ShellCompDirectiveNoFileComp
}

func (a *app) pickNamespace(ctx context.Context) (string, error) {
	if !a.canAsk() {
		return "", usageError{problem.New("there is no terminal for the picker").Run("kubectl tfctx ns NAME")}
	}
	config, err := a.contextAlone("")
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, pickerDeadline)
	defer cancel()
	names, err := kube.Namespaces(ctx, config)
	if err != nil {
		return "", problem.New("cannot list the namespaces of %q: %w", config.CurrentContext, err).Try("name one: kubectl tfctx ns NAME")
	}
	names = slices.DeleteFunc(names, func(name string) bool { return naming.CheckNamespace(name) != nil })
	slices.Sort(names)

	current := cmp.Or(config.Contexts[config.CurrentContext].Namespace, defaultNamespace)
	menu := picker.Menu{Noun: "namespace", Header: "  NAMESPACE"}
	for _, name := range names {
		line := "  " + name
		if name == current {
			line = "* " + name
		}
		menu.Items = append(menu.Items, picker.Item{Line: line})
	}
	i, err := a.pickFrom(menu)
	if err != nil {
		return "", err
	}
	return names[i], nil
}
