// Package kube asks a cluster things, read-only, through a kubeconfig context.
// It speaks plain HTTP, since the typed clients would slow every start.
package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// Client is one context's connection. Its errors are [*Failure]s, unless a reply cannot be read.
type Client struct {
	config *rest.Config
	base   *url.URL
	// http retries a request that fails, and transport sends it once.
	http      *http.Client
	transport http.RoundTripper
}

// Open returns a client that has yet to run its login program, if it has one.
func Open(config *api.Config, context string) (*Client, error) {
	entry := config.Contexts[context]
	if entry == nil || config.Clusters[entry.Cluster] == nil {
		return nil, unusable(errors.New("the kubeconfig lacks its cluster"))
	}
	return Connect(config.Clusters[entry.Cluster], cmp.Or(config.AuthInfos[entry.AuthInfo], api.NewAuthInfo()))
}

// Connect is like [Open], for two entries that need not be in a kubeconfig.
func Connect(server *api.Cluster, user *api.AuthInfo) (*Client, error) {
	settings, err := settingsFor(server, user)
	if err != nil {
		return nil, err
	}
	// Renewing this token would write to the kubeconfig.
	if old := settings.AuthProvider; old != nil {
		if old.Config["id-token"] == "" {
			return nil, &Failure{problem.New("it logs in through the auth-provider %q, which is not run", old.Name), Skipped}
		}
		settings.AuthProvider = nil
		settings.BearerToken = old.Config["id-token"]
	}
	c := &Client{config: settings}
	c.base, _, err = rest.DefaultServerUrlFor(settings)
	if err != nil {
		return nil, unusable(err)
	}
	return c, c.connect(func(*rest.Config) {})
}

// settingsFor reads two entries as kubectl would.
func settingsFor(server *api.Cluster, user *api.AuthInfo) (*rest.Config, error) {
	const name = "in use"
	config := api.Config{
		Clusters:  map[string]*api.Cluster{name: server.DeepCopy()},
		AuthInfos: map[string]*api.AuthInfo{name: user.DeepCopy()},
		Contexts:  map[string]*api.Context{name: {Cluster: name, AuthInfo: name}},
	}
	// As for kubectl, a relative path starts beside the file that has the entry.
	if err := clientcmd.ResolveLocalPaths(&config); err != nil {
		return nil, unusable(err)
	}
	settings, err := clientcmd.NewNonInteractiveClientConfig(config, name, &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if err != nil {
		return nil, unusable(err)
	}
	// As for kubectl, static credentials switch a login program off.
	if settings.BearerToken+settings.BearerTokenFile+settings.Username+settings.CertFile != "" || len(settings.CertData) > 0 {
		settings.ExecProvider = nil
	}
	return settings, nil
}

// connect leaves the login program out: client-go cannot stop one, nor keep it from prompting.
func (c *Client) connect(change func(*rest.Config)) error {
	settings := rest.CopyConfig(c.config)
	settings.ExecProvider = nil
	settings.UserAgent = "kubectl-tfctx"
	change(settings)
	transport, err := rest.TransportFor(settings)
	if err != nil {
		return unusable(err)
	}
	c.transport = transport
	c.http = cloud.Retrying(transport)
	return nil
}

// The forms of a reply. The second two have no fallback, so a Secret's data is never sent.
const (
	asJSON     = "application/json"
	asMetadata = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"
	asList     = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"
)

// ErrNotFound is for a path that the server does not have.
var ErrNotFound = errors.New("not found")

const maxReply = 256 << 20

// ask sends a GET or, with a body, a POST. path is escaped already, and may have a query.
func ask[Reply any](ctx context.Context, c *Client, path, accept, body string) (reply Reply, err error) {
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	var progress progress
	request, err := http.NewRequestWithContext(progress.watch(ctx), method, strings.TrimSuffix(c.base.String(), "/")+path, strings.NewReader(body))
	if err != nil {
		return reply, unusable(errors.New("its server is no URL"))
	}
	request.Header.Set("Accept", accept)
	request.Header.Set("Content-Type", asJSON)
	response, err := c.http.Do(request)
	if err != nil {
		return reply, c.classify(ctx, request, &progress, err)
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode == http.StatusNotFound:
		return reply, ErrNotFound
	case response.StatusCode >= http.StatusMultipleChoices:
		return reply, c.refusal(response.StatusCode)
	case json.NewDecoder(io.LimitReader(response.Body, maxReply)).Decode(&reply) != nil:
		return reply, fmt.Errorf("the reply of %s cannot be read", c.base.Host)
	default:
		return reply, nil
	}
}

// Version returns the server's. Most servers tell it to anyone.
func (c *Client) Version(ctx context.Context) (string, error) {
	reply, err := ask[struct{ GitVersion string }](ctx, c, "/version", asJSON, "")
	return reply.GitVersion, err
}

// User is who the server takes a client for.
type User struct {
	Username string
	Groups   []string
}

// WhoAmI returns no name from a server that is too old to tell. Its POST stores nothing.
func (c *Client) WhoAmI(ctx context.Context) (User, error) {
	for _, version := range []string{"v1", "v1beta1"} {
		reply, err := ask[struct{ Status struct{ UserInfo User } }](ctx, c, "/apis/authentication.k8s.io/"+version+"/selfsubjectreviews", asJSON,
			`{"apiVersion": "authentication.k8s.io/`+version+`", "kind": "SelfSubjectReview"}`)
		if !errors.Is(err, ErrNotFound) {
			return reply.Status.UserInfo, err
		}
	}
	return User{}, nil
}

// UID returns that of kube-system, which is the same by whatever way a cluster is reached, or "".
func (c *Client) UID(ctx context.Context) string {
	reply, _ := ask[struct{ Metadata metadata }](ctx, c, "/api/v1/namespaces/kube-system", asMetadata, "") // many users may not ask
	return reply.Metadata.UID
}

// ConfigMap returns one's data.
func (c *Client) ConfigMap(ctx context.Context, namespace, name string) (map[string]string, error) {
	reply, err := ask[struct{ Data map[string]string }](ctx, c, "/api/v1/namespaces/"+namespace+"/configmaps/"+name, asJSON, "")
	return reply.Data, err
}

// Namespaces lists those of config's current context.
func Namespaces(ctx context.Context, config *api.Config) (names []string, err error) {
	c, err := Open(config, config.CurrentContext)
	if err == nil {
		err = c.Login(ctx, true)
	}
	if err != nil {
		return nil, err
	}
	all, err := c.list(ctx, "/api/v1/namespaces", url.Values{})
	for _, m := range all {
		names = append(names, m.Name)
	}
	return names, err
}
