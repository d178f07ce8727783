package backend

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"strconv"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// hcpHost speaks JSON:API to one host. The token goes to no other.
type hcpHost struct {
	base   *url.URL
	client *http.Client
	login  string
}

func connectHCP(ctx context.Context, host, token string) (h hcpHost, err error) {
	h.base = &url.URL{Scheme: "https", Host: host}
	h.login = "run: terraform login " + host
	if token == "" {
		token, err = hcpToken(ctx, host)
		if err != nil {
			return h, err
		}
	}
	if token == "" {
		return h, problem.New("there is no token for %s", host).Try(h.login)
	}
	h.client = cloud.Signing(h.base, http.DefaultTransport, func(r *http.Request) {
		r.Header.Set("Authorization", "Bearer "+token)
		r.Header.Set("Accept", "application/vnd.api+json, application/json")
	})

	services, err := decode[struct {
		API string `json:"tfe.v2"`
	}](ctx, h, "/.well-known/terraform.json")
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, errUnexplained404) {
		return h, err
	}
	h.base, err = h.base.Parse(services.API)
	if err != nil || services.API == "" {
		return h, problem.New("%s is not HCP Terraform or Terraform Enterprise", host).Try("check the backend's hostname")
	}
	h.base = h.base.JoinPath("/")
	return h, nil
}

func (h hcpHost) fetch(ctx context.Context, reference string) (io.ReadCloser, error) {
	u, err := h.base.Parse(reference)
	if err != nil {
		return nil, problem.New("it answers with a link that is no URL").Try("try again")
	}
	response, err := cloud.Get(ctx, h.client, u.String())
	if err != nil {
		return nil, cloud.Unanswered(err, checkAddress)
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode != http.StatusNotFound:
		return nil, refusal(response.StatusCode).explain(h.login)
	case isJSONAPIError(response.Body):
		return nil, fs.ErrNotExist
	default:
		return nil, errUnexplained404
	}
}

var errUnexplained404 = cloud.NotOwnAnswer("it is a 404 that does not say what is missing")

// isJSONAPIError reports whether a body has the list of errors that the API sends, and a gateway does not.
func isJSONAPIError(body io.Reader) bool {
	var reply struct{ Errors []json.RawMessage }
	return json.NewDecoder(body).Decode(&reply) == nil && len(reply.Errors) > 0
}

// download opens a state by its link, which may be signed. A state version is never empty.
func (h hcpHost) download(ctx context.Context, link string) (io.ReadCloser, error) {
	state, err := h.fetch(cloud.WithSecretPath(cloud.ForState(ctx)), link)
	if err != nil {
		return nil, err
	}
	return cloud.RefuseBlank(state)
}

func decode[Reply any](ctx context.Context, h hcpHost, reference string) (reply Reply, err error) {
	body, err := h.fetch(ctx, reference)
	if err != nil {
		return reply, err
	}
	defer body.Close()
	if json.NewDecoder(body).Decode(&reply) != nil {
		return reply, problem.New("a reply of %s is cut short, or is not JSON", h.base.Host).Try("try again")
	}
	return reply, nil
}

// hcpObject is a workspace, a project, a state version or an output.
type hcpObject struct {
	ID         string
	Attributes struct {
		Name      string
		Download  string `json:"hosted-state-download-url"`
		Sensitive bool
		Value     json.RawMessage
	}
}

func (h hcpHost) one(ctx context.Context, path string) (hcpObject, error) {
	reply, err := decode[struct{ Data *hcpObject }](ctx, h, path)
	if err == nil && reply.Data == nil {
		err = cloud.NotOwnAnswer("it has no data")
	}
	return cloud.Value(reply.Data), err
}

func (h hcpHost) all(ctx context.Context, path string, query url.Values) (objects []hcpObject, err error) {
	listing := cloud.ForList(ctx)
	query.Set("page[size]", "100")
	for number := 1; ; number++ {
		query.Set("page[number]", strconv.Itoa(number))
		page, err := decode[struct {
			Data []hcpObject
			Meta struct {
				Pagination struct {
					Next int `json:"next-page"`
				}
			}
		}](listing, h, path+"?"+query.Encode())
		if err == nil && page.Data == nil {
			return nil, cloud.NotOwnAnswer("it has no data")
		}
		objects = append(objects, page.Data...)
		if err != nil || page.Meta.Pagination.Next <= number {
			return objects, err
		}
	}
}
