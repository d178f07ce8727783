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

// URLConfig returns the config of the backend that has one state at an address.
// An address that the user has not named, but that was remembered of a checkout,
// is trusted no more than that checkout was.
func URLConfig(address string, namedByUser bool, overrides []string) (Config, error) {
	backendType, settings, err := parseURL(address)
	if err != nil {
		return Config{}, err
	}
	c := newConfig(backendType)
	c.dir = "."
	c.isRemembered = !namedByUser
	for _, item := range overrides {
		// A file that was remembered may have gone with its checkout.
		if err := c.override(item, c.dir); err != nil && namedByUser {
			return Config{}, err
		}
	}
	from := fromCheckout
	if namedByUser {
		from = fromUser
	}
	for key, text := range settings {
		if text != "" {
			c.values[key] = setting{text, from}
		}
	}
	if c.Type == "azurerm" && c.text("resource_group_name") == "" {
		c.values["use_azuread_auth"] = setting{"true", from}
	}
	return c, nil
}

// parseURL returns the type and the settings of the backend that an address stands for.
func parseURL(address string) (backendType string, settings map[string]string, err error) {
	scheme, rest, _ := strings.Cut(address, "://")
	rest, endpoint, hasEndpoint := strings.Cut(rest, endpointMark)
	host, path, _ := strings.Cut(rest, "/")
	organization, workspace, _ := strings.Cut(path, "/")
	u, err := url.Parse(address)
	switch {
	case scheme == "s3" && host != "" && path != "" && hasEndpoint:
		return "s3", map[string]string{"bucket": host, "key": path, "endpoints.s3": endpoint, "use_path_style": "true"}, nil
	case scheme == "s3" && host != "" && path != "":
		return "s3", map[string]string{"bucket": host, "key": path}, nil
	case scheme == "gs" && host != "" && path != "":
		return "gcs", map[string]string{"bucket": host, objectKey: path, "storage_custom_endpoint": endpoint}, nil
	case scheme == "tfe" && host != "" && organization != "" && IsWorkspaceName(workspace):
		return "cloud", map[string]string{"hostname": host, "organization": organization, "workspaces.name": workspace}, nil
	case scheme != "https" && scheme != "http" || err != nil:
		return "", nil, problem.New("it is not the address of a state").
			Try("write s3://BUCKET/KEY, gs://BUCKET/OBJECT, tfe://HOST/ORG/WORKSPACE, or an https URL")
	}
	account, isAzure := azure.AccountAt(u.Host)
	if !isAzure {
		return "http", map[string]string{"address": address}, nil
	}
	container, blob, _ := strings.Cut(strings.TrimPrefix(u.Path, "/"), "/")
	return "azurerm", map[string]string{
		"storage_account_name": account.Name,
		"environment":          account.Environment,
		// The URL gives the host, so these two keep the user's variables from choosing another.
		"metadata_host":        account.MetadataHost(),
		"lookup_blob_endpoint": "false",
		"container_name":       container,
		"key":                  blob,
		"sas_token":            u.RawQuery,
	}, nil
}
