package backend

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// hcp is HCP Terraform or Terraform Enterprise. A directory has one workspace
// there by name, or those with a prefix, or those with tags or in a project.
type hcp struct {
	connect func(context.Context) (hcpHost, error)

	host, organization    string
	name, prefix, project string
	tags                  url.Values
}

const defaultHost = "app.terraform.io"

func (l *Logins) newHCP(c Config, t *trust) (store, error) {
	h := hcp{
		host: strings.ToLower(cmp.Or(c.text("hostname", "TF_CLOUD_HOSTNAME"), defaultHost)), organization: c.text("organization", "TF_CLOUD_ORGANIZATION"),
		name: c.text("workspaces.name"), prefix: c.text("workspaces.prefix"), project: c.text("workspaces.project", "TF_CLOUD_PROJECT"), tags: url.Values{},
	}
	if u, err := url.Parse("https://" + h.host); err != nil || u.Host != h.host {
		return nil, problem.New("its backend's hostname is not the name of a host").Try("check the backend block, and TF_CLOUD_HOSTNAME")
	}
	for i, key := range c.below("workspaces.tags") {
		if _, err := strconv.Atoi(key); err == nil {
			h.tags.Set("search[tags]", strings.TrimPrefix(h.tags.Get("search[tags]")+","+c.text("workspaces.tags."+key), ","))
		} else {
			h.tags.Set(fmt.Sprintf("filter[tagged][%d][key]", i), key)
			h.tags.Set(fmt.Sprintf("filter[tagged][%d][value]", i), c.text("workspaces.tags."+key))
		}
	}
	choice := h.name + h.prefix + h.project + h.tags.Encode()
	if choice == "" && c.Type == "cloud" {
		h.name = c.text("TF_WORKSPACE")
		choice = c.text("TF_WORKSPACE")
	}
	// Any other token is found by its host's name.
	if h.host != defaultHost {
		if _, err := t.admit(c.get("hostname", "TF_CLOUD_HOSTNAME"), c.get("token")); err != nil {
			return nil, err
		}
	}
	token := c.text("token")
	h.connect = func(ctx context.Context) (hcpHost, error) {
		return l.hcp.Do(h.host+" "+token, func() (hcpHost, error) { return connectHCP(ctx, h.host, token) })
	}
	return h, c.need("organization", h.organization, "workspaces.name", choice)
}

// remote returns a workspace's name at the host.
func (h hcp) remote(workspace string) string {
	if h.name != "" && (workspace == tfconfig.DefaultWorkspace || workspace == "") {
		return h.name
	}
	return h.prefix + workspace
}

func (h hcp) key(workspace string) string {
	return "tfe://" + h.host + "/" + h.organization + "/" + h.remote(workspace)
}

func (h hcp) path(rest string) string {
	return "organizations/" + url.PathEscape(h.organization) + "/" + rest
}

func (h hcp) open(ctx context.Context, workspace string) (io.ReadCloser, error) {
	if h.name != "" && h.remote(workspace) != h.name {
		return nil, fs.ErrNotExist
	}
	host, err := h.connect(ctx)
	if err != nil {
		return nil, err
	}
	found, err := host.one(ctx, h.path("workspaces/"+url.PathEscape(h.remote(workspace))))
	if errors.Is(err, fs.ErrNotExist) && h.name != "" {
		return nil, problem.New("%s has no workspace %q that this token can see", h.organization, h.name).Try("check the names, and the token's team")
	} else if err != nil {
		return nil, err
	}
	base := "workspaces/" + url.PathEscape(found.ID) + "/current-state-version"
	version, err := host.one(ctx, base)
	var state io.ReadCloser
	if link := version.Attributes.Download; link != "" {
		state, err = host.download(ctx, link)
	}
	// A token that may not read the state is told that there is none.
	if state == nil && (err == nil || errors.Is(err, fs.ErrNotExist) || errors.Is(err, refusal(http.StatusForbidden))) {
		return host.outputs(ctx, base+"-outputs")
	}
	return state, err
}

// outputs returns them as "terraform output -json" would.
func (h hcpHost) outputs(ctx context.Context, path string) (io.ReadCloser, error) {
	all, err := h.awaitOutputs(ctx, path)
	if err != nil {
		return nil, err
	}
	type output struct {
		Value json.RawMessage `json:"value"`
	}
	outputs := map[string]output{}
	for _, o := range all {
		if o.Attributes.Sensitive {
			o, err = h.one(ctx, "state-version-outputs/"+url.PathEscape(o.ID))
			if err != nil {
				return nil, problem.New("a sensitive output cannot be read: %s", err).Try("allow the token's team to read state, or at least outputs")
			}
		}
		outputs[o.Attributes.Name] = output{o.Attributes.Value}
	}
	data, err := json.Marshal(outputs)
	return io.NopCloser(bytes.NewReader(data)), err
}

// awaitOutputs lists a state version's outputs. After an apply the host answers 503
// until it has worked them out, so this waits for as long as ctx allows.
func (h hcpHost) awaitOutputs(ctx context.Context, path string) ([]hcpObject, error) {
	for {
		all, err := h.all(ctx, path, url.Values{})
		if !errors.Is(err, refusal(http.StatusServiceUnavailable)) {
			return all, err
		}
		if err := cloud.Pause(ctx, time.Second); err != nil {
			return nil, err
		}
	}
}

func (h hcp) workspaces(ctx context.Context) ([]string, error) {
	if h.name != "" {
		return []string{tfconfig.DefaultWorkspace}, nil
	}
	host, err := h.connect(ctx)
	if err != nil {
		return nil, err
	}
	query := maps.Clone(h.tags)
	if h.prefix != "" {
		query.Set("search[name]", h.prefix)
	}
	if h.project != "" {
		projects, err := host.all(ctx, h.path("projects"), url.Values{"filter[names]": {h.project}})
		if err != nil || len(projects) == 0 {
			return nil, cmp.Or[error](err, problem.New("%s has no project %q that this token can see", h.organization, h.project).Try("check the cloud block"))
		}
		query.Set("filter[project][id]", projects[0].ID)
	}
	all, err := host.all(ctx, h.path("workspaces"), query)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, problem.New("%s has no organization %q that this token can see", h.host, h.organization).Run("terraform login %s", h.host)
	}
	var names []string
	for _, w := range all {
		if name, ok := strings.CutPrefix(w.Attributes.Name, h.prefix); ok {
			names = append(names, name)
		}
	}
	return names, err
}
