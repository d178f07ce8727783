package backend

import (
	"cmp"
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
func (l *Logins) newS3(s settings, t *trust, profile string) (_ store, fallback string, err error) {
	name, key := s.text("bucket"), s.text("key")
	if err := s.need("bucket", name, "key", key); err != nil {
		return nil, "", err
	}
	b := aws.Bucket{
		Logins: &l.aws, Name: name,
		PathStyle: s.isOn("use_path_style", "force_path_style"), FIPS: s.isOn("use_fips_endpoint"), DualStack: s.isOn("use_dualstack_endpoint"),
	}
	if b.Source, err = awsSource(s); err != nil {
		return nil, "", err
	}
	if b.Source.Profile == "" && b.Source.KeyID == "" {
		b.Source.Profile, fallback = profile, cmp.Or(profile, aws.EnvironmentProfile())
	}
	secret := s.get("sse_customer_key", "AWS_SSE_CUSTOMER_KEY")
	if b.CustomerKey, err = customerKey(secret.text); err != nil {
		return nil, "", err
	}

	credentials := []setting{secret, cmp.Or(s.get("secret_key"), ambient())}
	if b.Source.WebIdentity.ARN != "" {
		credentials = append(credentials, ambient())
	}
	endpoint, err := t.admit(s.get("endpoints.s3", "endpoint", "AWS_S3_ENDPOINT"), credentials...)
	if err != nil {
		return nil, "", err
	}
	sts, err := t.admit(s.get("endpoints.sts", "sts_endpoint", "AWS_STS_ENDPOINT"), credentials...)
	if err != nil {
		return nil, "", err
	}
	b.Endpoint, b.Source.STSEndpoint = endpoint.String(), sts.String()

	prefix := "env:"
	if given, ok := s.values["workspace_key_prefix"]; ok {
		prefix = given.text
	}
	return bucket{b, key, strings.TrimPrefix(prefix+"/", "/"), path.Clean("/" + key), "s3://" + name, endpoint}, fallback, nil
}

func awsSource(s settings) (source aws.Source, err error) {
	const role, web = "assume_role.", "assume_role_with_web_identity."
	source = aws.Source{
		Profile: s.text("profile"), Region: s.text("region"), CABundle: s.path(s.text("custom_ca_bundle")),
		KeyID: s.text("access_key"), Secret: s.text("secret_key"), Token: s.text("token"),
		Role: aws.Role{
			ARN: s.text(role+"role_arn", "role_arn"), Session: s.text(role+"session_name", "session_name"), ExternalID: s.text(role+"external_id", "external_id"),
		},
		WebIdentity: aws.Role{
			ARN: s.text(web + "role_arn"), Session: s.text(web + "session_name"),
			Token: s.text(web + "web_identity_token"), TokenFile: s.path(s.text(web+"web_identity_token_file", "AWS_WEB_IDENTITY_TOKEN_FILE")),
		},
	}
	// Half a pair would fall back on the user's own keys, unnoticed by the check of trust.
	if source.KeyID+source.Secret != "" {
		if err := s.need("access_key", source.KeyID, "secret_key", source.Secret); err != nil {
			return source, err
		}
	}
	if source.ConfigFiles, err = s.awsFiles("shared_config_files"); err == nil {
		source.CredentialsFiles, err = s.awsFiles("shared_credentials_files", "shared_credentials_file")
	}
	return source, err
}

// awsFiles admits from a checkout only the user's own files, since a profile can name a program to run.
func (s settings) awsFiles(keys ...string) (string, error) {
	var paths []string
	for _, key := range keys {
		for _, item := range s.list(key) {
			// The SDK is given the very path that is checked.
			file := files.RealPath(s.path(item.text))
			rest, err := filepath.Rel(files.RealPath(s.path("~/.aws")), file)
			if item.from != fromUser && (err != nil || !filepath.IsLocal(rest)) || strings.ContainsRune(file, os.PathListSeparator) {
				return "", problem.New("its backend's %s is outside ~/.aws, and such a file can name a program to run", key).
					Try("if it is yours, pass --backend-config " + key + "=FILE")
			}
			paths = append(paths, file)
		}
	}
	return strings.Join(slices.Compact(paths), string(os.PathListSeparator)), nil
}
