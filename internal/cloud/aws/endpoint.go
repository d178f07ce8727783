package aws

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
)

// ConfiguredS3Endpoint returns the server that the user's environment or profile
// puts in the place of S3, or "". It reads files, and asks nothing of the network.
func (l *Logins) ConfiguredS3Endpoint(s Source) string {
	// Only these parts of a source matter, and many backends share them.
	s = Source{Profile: s.Profile, ConfigFiles: s.ConfigFiles, CredentialsFiles: s.CredentialsFiles}
	endpoint, _ := l.endpoints.Do(s, func() (string, error) { return s.configuredS3Endpoint(), nil })
	return endpoint
}

// configuredS3Endpoint goes by the SDK's order. Loading its whole configuration could ask a metadata service.
func (s Source) configuredS3Endpoint() string {
	ctx := context.Background()
	// A fault in either is reported when the state is read.
	environment, _ := config.NewEnvConfig()
	name := cmp.Or(s.Profile, environment.SharedConfigProfile, "default")
	profile, _ := config.LoadSharedConfigProfile(ctx, name, func(o *config.LoadSharedConfigOptions) {
		o.ConfigFiles = filepath.SplitList(cmp.Or(s.ConfigFiles, configFile()))
		o.CredentialsFiles = filepath.SplitList(cmp.Or(s.CredentialsFiles, credentialsFile()))
	})

	if ignored := cmp.Or(environment.IgnoreConfiguredEndpoints, profile.IgnoreConfiguredEndpoints); ignored != nil && *ignored {
		return ""
	}
	// The client is made only to learn the endpoint that it would use.
	settings := aws.Config{ConfigSources: []any{environment, profile}}
	if forAll := cmp.Or(environment.BaseEndpoint, profile.BaseEndpoint); forAll != "" {
		settings.BaseEndpoint = &forAll
	}
	return cloud.Value(s3.NewFromConfig(settings).Options().BaseEndpoint)
}
