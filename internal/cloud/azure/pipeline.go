package azure

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// Pipeline is where a job in GitHub Actions or Azure Pipelines asks for its OIDC token.
type Pipeline struct {
	// URL is sent the Token, so the caller must have seen to it that it may be.
	URL, Token string
	// ServiceConnection is set in Azure Pipelines alone.
	ServiceConnection string
}

func (p Pipeline) isSet() bool { return p.URL != "" && p.Token != "" }

func (p Pipeline) fetchToken(ctx context.Context) (string, error) {
	method := http.MethodGet
	query := url.Values{"audience": {"api://AzureADTokenExchange"}}
	if p.ServiceConnection != "" {
		method = http.MethodPost
		query = url.Values{"api-version": {"7.1"}, "serviceConnectionId": {p.ServiceConnection}}
	}
	header := http.Header{"Authorization": {"Bearer " + p.Token}, "Content-Type": {"application/json"}}
	reply, err := askForToken(ctx, method, p.URL, query, header)
	token := cmp.Or(reply.GitHub, reply.AzurePipelines)
	if err == nil && token == "" {
		err = cloud.NotOwnAnswer("it has no token")
	}
	if err != nil {
		return "", problem.New("the pipeline gives no OIDC token: %w", cloud.Brief(err)).
			Try("in GitHub Actions, allow the job id-token: write; in Azure Pipelines, pass SYSTEM_ACCESSTOKEN and check the service connection")
	}
	return token, nil
}

// tokenReply has the field in which each kind of server gives its token.
type tokenReply struct {
	GitHub          string `json:"value"`
	AzurePipelines  string `json:"oidcToken"`
	ManagedIdentity string `json:"access_token"`
}

// askForToken sends a request that follows no redirect. The query fills in what the address lacks.
func askForToken(ctx context.Context, method, address string, query url.Values, header http.Header) (tokenReply, error) {
	// The address comes from the environment, and may be good for this job alone.
	request, err := http.NewRequestWithContext(cloud.WithSecretPath(ctx), method, address, nil)
	if err != nil {
		return tokenReply{}, errors.New("its address is not a URL")
	}
	whole := request.URL.Query()
	for name := range query {
		whole.Set(name, cmp.Or(whole.Get(name), query.Get(name)))
	}
	request.URL.RawQuery = whole.Encode()
	request.Header = header
	request.Header.Set("Accept", "application/json")

	response, err := cloud.Retrying(http.DefaultTransport).Do(request)
	if err != nil {
		return tokenReply{}, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return tokenReply{}, errors.New(response.Status)
	}
	var reply tokenReply
	if json.NewDecoder(response.Body).Decode(&reply) != nil {
		return tokenReply{}, cloud.NotOwnAnswer("it is not JSON")
	}
	return reply, nil
}
