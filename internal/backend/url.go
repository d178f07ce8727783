package backend

import (
	"net/url"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/cloud/azure"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// IsURL reports whether an argument, or a source's key, is an address and not a path.
func IsURL(text string) bool {
	scheme, _, ok := strings.Cut(text, "://")
	return ok && len(scheme) > 1 && strings.Trim(scheme, "abcdefghijklmnopqrstuvwxyz3") == ""
}

// Redact returns a URL without the parts that may be secret.
func Redact(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	if scheme == "http" || scheme == "https" {
		rest, _, _ = strings.Cut(rest, "?")
		rest = rest[strings.LastIndex(rest, "@")+1:]
	}
	return scheme + "://" + rest
}

// OpenURL returns the backend of one state. An address that the user has not
// named, but that was remembered of a checkout, is trusted no more than that was.
func (l *Logins) OpenURL(address string, named bool, r Request) (*Backend, error) {
	from := fromCheckout
	if named {
		from = fromUser
	}
	pairs, err := parseURL(address)
	if err != nil {
		return nil, err
	}
	s := newSettings(pairs[0])
	s.dir = "."
	for _, item := range r.Config {
		if err := s.configure(item, s.dir); err != nil && named {
			return nil, err
		}
	}
	for i := 1; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			s.values[pairs[i]] = setting{pairs[i+1], from}
		}
	}
	if s.kind == "azurerm" && s.text("resource_group_name") == "" {
		s.values["use_azuread_auth"] = setting{"true", from}
	}
	b := &Backend{Type: s.kind}
	return b, l.connect(b, s, r)
}

// parseURL returns a backend's type, and then its keys and values in turn.
func parseURL(address string) ([]string, error) {
	scheme, rest, _ := strings.Cut(address, "://")
	rest, endpoint, custom := strings.Cut(rest, endpointMark)
	first, path, _ := strings.Cut(rest, "/")
	organization, workspace, _ := strings.Cut(path, "/")
	u, err := url.Parse(address)
	switch {
	case scheme == "s3" && first != "" && path != "" && custom:
		return []string{"s3", "bucket", first, "key", path, "endpoints.s3", endpoint, "use_path_style", "true"}, nil
	case scheme == "s3" && first != "" && path != "":
		return []string{"s3", "bucket", first, "key", path}, nil
	case scheme == "gs" && first != "" && path != "":
		return []string{"gcs", "bucket", first, objectKey, path, "storage_custom_endpoint", endpoint}, nil
	case scheme == "tfe" && first != "" && organization != "" && isWorkspace(workspace):
		return []string{"cloud", "hostname", first, "organization", organization, "workspaces.name", workspace}, nil
	case scheme != "https" && scheme != "http" || err != nil:
		return nil, problem.New("it is not the address of a state").
			Try("write s3://BUCKET/KEY, gs://BUCKET/OBJECT, tfe://HOST/ORG/WORKSPACE, or an https URL")
	}
	if account, ok := azure.AccountAt(u.Host); ok {
		container, blob, _ := strings.Cut(strings.TrimPrefix(u.Path, "/"), "/")
		return []string{
			"azurerm", "storage_account_name", account.Name, "environment", account.Environment, "container_name", container, "key", blob, "sas_token", u.RawQuery,
		}, nil
	}
	return []string{"http", "address", address}, nil
}
