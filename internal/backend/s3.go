package backend

import (
	"cmp"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/cloud/aws"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// newS3 also returns the profile that it falls back on, if it does.
func (l *Logins) newS3(c Config, t *trust, profile string) (_ store, fallback string, err error) {
	name, key := c.text("bucket"), c.text("key")
	if err := c.need("bucket", name, "key", key); err != nil {
		return nil, "", err
	}
	b := aws.Bucket{
		Logins: &l.aws, Name: name,
		PathStyle: c.isOn("use_path_style", "force_path_style"), FIPS: c.isOn("use_fips_endpoint"), DualStack: c.isOn("use_dualstack_endpoint"),
	}
	b.Source, err = awsSource(c)
	if err != nil {
		return nil, "", err
	}
	if b.Source.Profile == "" && b.Source.KeyID == "" {
		b.Source.Profile = profile
		fallback = cmp.Or(profile, aws.EnvironmentProfile())
	}
	secret := c.get("sse_customer_key", "AWS_SSE_CUSTOMER_KEY")
	b.CustomerKey, err = customerKey(secret.text)
	if err != nil {
		return nil, "", err
	}

	credentials := []setting{secret, cmp.Or(c.get("secret_key"), ambient())}
	if b.Source.WebIdentity.ARN != "" {
		credentials = append(credentials, ambient())
	}
	endpoint, err := t.admit(c.get("endpoints.s3", "endpoint", "AWS_S3_ENDPOINT"), credentials...)
	if err != nil {
		return nil, "", err
	}
	sts, err := t.admit(c.get("endpoints.sts", "sts_endpoint", "AWS_STS_ENDPOINT"), credentials...)
	if err != nil {
		return nil, "", err
	}
	b.Endpoint = endpoint.String()
	b.Source.STSEndpoint = sts.String()

	prefix := "env:"
	if given, ok := c.values["workspace_key_prefix"]; ok {
		prefix = given.text
	}
	opened := bucket{
		Bucket:   b,
		object:   key,
		prefix:   strings.TrimPrefix(prefix+"/", "/"),
		suffix:   path.Clean("/" + key),
		base:     "s3://" + name,
		endpoint: endpoint,
	}
	if endpoint.Host == "" && !c.isRemembered {
		opened.endpoint = l.configuredEndpoint(b.Source, t)
		opened.hasConfiguredEndpoint = opened.endpoint != nil
	}
	return opened, fallback, nil
}

// configuredEndpoint returns the server that the user's own AWS settings send a
// backend to, or nil if that is Amazon's, where a bucket's name is unique.
func (l *Logins) configuredEndpoint(source aws.Source, t *trust) *url.URL {
	endpoint := l.aws.ConfiguredS3Endpoint(source)
	u, err := url.Parse(endpoint)
	if err != nil || u.Host == "" || strings.HasSuffix(u.Hostname(), ".amazonaws.com") {
		return nil
	}
	// This records the user's trust, for when the state is read by its address alone.
	_, _ = t.admit(setting{text: endpoint, from: fromUser})
	return u
}

func awsSource(c Config) (source aws.Source, err error) {
	const role, web = "assume_role.", "assume_role_with_web_identity."
	source = aws.Source{
		Profile: c.text("profile"), Region: c.text("region"), CABundle: c.path(c.text("custom_ca_bundle")),
		KeyID: c.text("access_key"), Secret: c.text("secret_key"), Token: c.text("token"),
		Role: aws.Role{
			ARN: c.text(role+"role_arn", "role_arn"), Session: c.text(role+"session_name", "session_name"), ExternalID: c.text(role+"external_id", "external_id"),
		},
		FirstRole: aws.Role{ARN: c.text(firstRoleKey)},
		WebIdentity: aws.Role{
			ARN: c.text(web + "role_arn"), Session: c.text(web + "session_name"),
			Token: c.text(web + "web_identity_token"), TokenFile: c.path(c.text(web+"web_identity_token_file", "AWS_WEB_IDENTITY_TOKEN_FILE")),
		},
	}
	// Half a pair would fall back on the user's own keys, unnoticed by the check of trust.
	if source.KeyID+source.Secret != "" {
		if err := c.need("access_key", source.KeyID, "secret_key", source.Secret); err != nil {
			return source, err
		}
	}
	source.ConfigFiles, err = c.awsFiles("shared_config_files")
	if err == nil {
		source.CredentialsFiles, err = c.awsFiles("shared_credentials_files", "shared_credentials_file")
	}
	return source, err
}

// awsFiles admits from a checkout only the user's own files, since a profile can name a program to run.
func (c Config) awsFiles(keys ...string) (string, error) {
	var paths []string
	for _, key := range keys {
		for _, item := range c.list(key) {
			// The SDK is given the very path that is checked.
			file := files.RealPath(c.path(item.text))
			rest, err := filepath.Rel(files.RealPath(c.path("~/.aws")), file)
			if item.from != fromUser && (err != nil || !filepath.IsLocal(rest)) || strings.ContainsRune(file, os.PathListSeparator) {
				return "", problem.New("its backend's %s is outside ~/.aws, and such a file can name a program to run", key).
					Try("if it is yours, pass --backend-config " + key + "=FILE")
			}
			paths = append(paths, file)
		}
	}
	return strings.Join(slices.Compact(paths), string(os.PathListSeparator)), nil
}
