// Package kube asks a cluster things, read-only, through a kubeconfig context.
// It speaks plain HTTP, since the typed clients would slow every start.
package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
)

// Namespaces lists those of config's current context. It never prompts, and
// returns when ctx ends even if a login program is still running.
func Namespaces(ctx context.Context, config *api.Config) ([]string, error) {
	type result struct {
		names []string
		err   error
	}
	done := make(chan result, 1)
	go func() {
		names, err := listNamespaces(ctx, config)
		done <- result{names, err}
	}()
	select {
	case r := <-done:
		return r.names, r.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func listNamespaces(ctx context.Context, config *api.Config) ([]string, error) {
	settings, err := clientcmd.NewNonInteractiveClientConfig(*config, config.CurrentContext, &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if err != nil {
		return nil, err
	}
	if login := settings.ExecProvider; login != nil {
		login.StdinUnavailable = true
	}
	client, err := rest.HTTPClientFor(settings)
	if err != nil {
		return nil, err
	}
	base, _, err := rest.DefaultServerUrlFor(settings)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, base.JoinPath("api/v1/namespaces").String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json")
	// The transport would send the credentials wherever a redirect led.
	direct := *client
	direct.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	response, err := direct.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("list namespaces: %s", response.Status)
	}

	var list struct {
		Items []struct{ Metadata struct{ Name string } }
	}
	err = json.NewDecoder(response.Body).Decode(&list)
	names := make([]string, len(list.Items))
	for i, item := range list.Items {
		names[i] = item.Metadata.Name
	}
	return names, err
}
