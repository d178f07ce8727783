package wiring

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// This file is about the tokens that a cloud's provider makes anew for each plan.
// The state has only an expired copy, so the built-in login makes one for the same user.

// isShortLived reports whether a value is made of such a token.
func isShortLived(v tfeval.Value) bool {
	return slices.ContainsFunc(v.Origins, func(origin tfeval.Origin) bool {
		return origin.Type() == EKSTokenType || origin.Path == "access_token"
	})
}

var errTokenNotMade = errors.New("its token is made anew for each plan")

// tokenCommand returns the built-in login that gives a token like a short-lived one.
func (p *Provider) tokenCommand(token tfeval.Value) (*api.ExecConfig, error) {
	source := token.Origins[0].Resource
	maker := source.Provider()
	switch {
	case maker == nil:
		return nil, errTokenNotMade
	case source.Type() == EKSTokenType && token.Is(source, "token", ""):
		return p.eksTokenCommand(source, maker)
	case source.Type() == "google_client_config" && token.Is(source, "access_token", ""):
		return p.googleTokenCommand(maker)
	default:
		return nil, errTokenNotMade
	}
}

func notFollowed(maker *tfeval.Provider, setting string) error {
	return fmt.Errorf("its token is made by the provider %s, whose %s tfctx cannot follow", maker.Address, setting)
}

func (p *Provider) eksTokenCommand(source *tfeval.Resource, maker *tfeval.Provider) (*api.ExecConfig, error) {
	if setting := otherAWSLoginSetting(maker.Config); setting != "" {
		return nil, notFollowed(maker, setting)
	}
	profile, role := maker.AWSLogin()
	if !profile.IsKnown() || !role.IsKnown() || profile.IsSecret() || role.IsSecret() {
		return nil, notFollowed(maker, "profile or role")
	}

	s := cluster.Sighting{Identity: cluster.Identity{Platform: cluster.EKS, Name: source.Config.Get("name").Text()}}
	s.Region = cmp.Or(source.Config.Get("region").Text(), maker.Config.Get("region").Text(), p.getenv("AWS_REGION"), p.Cluster.Region)
	user, err := platform.Login(s, platform.Options{Builtin: true, AWSProfile: profile.Text(), AWSRoleARN: role.Text()})
	if err != nil {
		// The template's error would quote the values.
		return nil, fmt.Errorf("the name, region or role for %s is not known, or is not valid", source.Address)
	}
	return user.Exec, nil
}

// otherAWSLoginSetting returns a setting of an aws provider that may choose its
// user, apart from a profile and one role. It returns "" if there is none.
func otherAWSLoginSetting(config tfeval.Value) string {
	followed := []string{"profile", "assume_role"}
	harmless := []string{"alias", "version", "region", "default_tags", "ignore_tags", "allowed_account_ids", "forbidden_account_ids", "max_retries", "retry_mode"}
	for _, name := range config.Keys() {
		isUnderstood := slices.Contains(followed, name) || slices.Contains(harmless, name) || strings.HasPrefix(name, "skip_")
		if !isUnderstood && !config.Get(name).IsEmpty() {
			return name
		}
	}
	roles := config.Get("assume_role").Items()
	if len(roles) > 1 {
		return "chain of roles"
	}
	for _, role := range roles {
		for _, name := range role.Keys() {
			if !slices.Contains([]string{"role_arn", "session_name", "duration"}, name) && !role.Get(name).IsEmpty() {
				return name
			}
		}
	}
	return ""
}

// otherGoogleLoginSetting returns a setting of a google provider that may choose its user, or "".
func otherGoogleLoginSetting(config tfeval.Value) string {
	for _, name := range []string{"access_token", "credentials", "external_credentials", "impersonate_service_account", "scopes", "universe_domain"} {
		if !config.Get(name).IsEmpty() {
			return name
		}
	}
	return ""
}

// LoginSettingOf returns a setting by which a cloud's provider chooses its user, and
// which a login command cannot be given. It returns "" if there is none.
func LoginSettingOf(cloud *tfeval.Provider) string {
	switch {
	case cloud == nil:
		return ""
	case cloud.Type == "aws":
		return otherAWSLoginSetting(cloud.Config)
	default:
		return otherGoogleLoginSetting(cloud.Config)
	}
}

func (p *Provider) googleTokenCommand(maker *tfeval.Provider) (*api.ExecConfig, error) {
	if setting := otherGoogleLoginSetting(maker.Config); setting != "" {
		return nil, notFollowed(maker, setting)
	}
	for _, name := range []string{"GOOGLE_CREDENTIALS", "GOOGLE_CLOUD_KEYFILE_JSON", "GCLOUD_KEYFILE_JSON", "GOOGLE_IMPERSONATE_SERVICE_ACCOUNT"} {
		if p.getenv(name) != "" {
			return nil, notFollowed(maker, name)
		}
	}

	user, err := platform.Login(cluster.Sighting{Identity: cluster.Identity{Platform: cluster.GKE}}, platform.Options{Builtin: true})
	if err != nil {
		return nil, err
	}
	// The google provider takes its own variable, or else the application default
	// credentials. It never asks gcloud, so gcloud's account is hidden from the login.
	user.Exec.Env = []api.ExecEnvVar{
		{Name: "CLOUDSDK_AUTH_ACCESS_TOKEN", Value: p.getenv("GOOGLE_OAUTH_ACCESS_TOKEN")},
		{Name: "CLOUDSDK_CONFIG", Value: "/dev/null"}, // No system has a configuration below this.
		{Name: "CLOUDSDK_CORE_ACCOUNT"},
		{Name: "CLOUDSDK_AUTH_CREDENTIAL_FILE_OVERRIDE"},
		{Name: "CLOUDSDK_AUTH_ACCESS_TOKEN_FILE"},
	}
	return user.Exec, nil
}
