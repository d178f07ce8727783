package aws

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"
	"github.com/aws/smithy-go/middleware"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// Source says where credentials come from. The zero Source is the SDK's usual chain.
type Source struct {
	Profile string
	// Region is for a profile that has none of its own.
	Region                string
	KeyID, Secret, Token  string
	CABundle, STSEndpoint string
	// ConfigFiles and CredentialsFiles are lists in the manner of PATH.
	ConfigFiles, CredentialsFiles string
	// These are assumed in this order.
	WebIdentity, FirstRole, Role Role

	quiet bool
}

// Role is one to assume, if it has an ARN.
type Role struct {
	ARN, Session, ExternalID string
	// Token or TokenFile is a web identity.
	Token, TokenFile string
}

// GetIdentityToken implements [stscreds.IdentityTokenRetriever].
func (r Role) GetIdentityToken() ([]byte, error) {
	if r.Token != "" {
		return []byte(r.Token), nil
	}
	return files.ReadText(r.TokenFile)
}

// EnvironmentProfile is the profile that the environment puts in effect, or "".
func EnvironmentProfile() string {
	if os.Getenv("AWS_ACCESS_KEY_ID")+os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE") != "" {
		return ""
	}
	return cmp.Or(os.Getenv("AWS_PROFILE"), os.Getenv("AWS_DEFAULT_PROFILE"))
}

func (s Source) profileInEffect() string { return cmp.Or(s.Profile, EnvironmentProfile()) }

// findCredentials does the work of [Source.load].
func (s Source) findCredentials(ctx context.Context) (*login, aws.Credentials, error) {
	l := &login{asked: s.Profile, profile: s.profileInEffect()}
	s.ConfigFiles = cmp.Or(s.ConfigFiles, configFile())
	s.CredentialsFiles = cmp.Or(s.CredentialsFiles, credentialsFile())
	// The fallbacks have to be known while loading, when a role's STS client is made.
	spelled := nameForSDK(l.profile, s.ConfigFiles, s.CredentialsFiles)
	own, err := config.LoadSharedConfigProfile(ctx, cmp.Or(spelled, os.Getenv("AWS_PROFILE"), "default"), func(o *config.LoadSharedConfigOptions) {
		o.ConfigFiles = filepath.SplitList(s.ConfigFiles)
		o.CredentialsFiles = filepath.SplitList(s.CredentialsFiles)
	})
	if fault := profileFault(err); fault != nil && l.profile != "" {
		return nil, aws.Credentials{}, fault
	}
	if spelled != l.profile {
		s.Profile = spelled
	}
	for p := &own; p != nil && s.quiet && (l.profile != "" || os.Getenv("AWS_ACCESS_KEY_ID") == ""); p = p.Source {
		if p.CredentialProcess != "" {
			return nil, aws.Credentials{}, problem.New("its credential_process may prompt, and was not run").Try("switch to its context, and run status there")
		}
	}
	l.ownRegion = cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"), own.Region)

	var session ssoSession
	options, err := s.options(cmp.Or(os.Getenv("AWS_ENDPOINT_URL"), own.BaseEndpoint), newMFAChain(ctx, l.profile, &own))
	if err == nil {
		l.config, err = config.LoadDefaultConfig(ctx, append(options, config.WithSSOTokenProviderOptions(session.note))...)
	}
	if err != nil {
		return nil, aws.Credentials{}, problem.New("%w", cloud.Brief(err)).Try("check " + s.ConfigFiles + " and any CA bundle")
	}
	if s.Role.ARN != "" {
		l.config.Region = cmp.Or(s.Region, l.config.Region)
	}
	if role := s.WebIdentity; role.ARN != "" {
		l.config.Credentials = aws.NewCredentialsCache(stscreds.NewWebIdentityRoleProvider(s.sts(l), role.ARN, role,
			func(o *stscreds.WebIdentityRoleOptions) { o.RoleSessionName = role.Session }))
	} else if err := session.refresh(ctx); err != nil {
		return nil, aws.Credentials{}, l.renew(err)
	}
	found, err := l.config.Credentials.Retrieve(ctx)
	if err != nil {
		return nil, found, l.renew(err)
	}
	for _, role := range []Role{s.FirstRole, s.Role} {
		if role.ARN != "" && err == nil {
			found, err = s.assume(ctx, l, role)
		}
	}
	return l, found, err
}

// profileFault explains an error that is about a profile or its source profile. It returns nil for any other.
func profileFault(err error) error {
	_, isMissing := errors.AsType[config.SharedConfigProfileNotExistError](err)
	role, isAboutSource := errors.AsType[config.SharedConfigAssumeRoleError](err)
	switch {
	case isAboutSource && isMissing:
		return problem.New("its source_profile, %q, does not exist", role.Profile).Run("aws configure list-profiles")
	case isAboutSource:
		return problem.New("its source_profile, %q, has no credentials", role.Profile).
			Try("if aws-vault holds them, work inside aws-vault exec, and take the profile back: kubectl tfctx sync --aws-profile ''")
	case isMissing:
		return problem.New("there is no such profile").Run("aws configure list-profiles")
	default:
		return nil
	}
}

func (s Source) assume(ctx context.Context, l *login, role Role) (aws.Credentials, error) {
	l.config.Credentials = aws.NewCredentialsCache(stscreds.NewAssumeRoleProvider(s.sts(l), role.ARN, func(o *stscreds.AssumeRoleOptions) {
		o.RoleSessionName = role.Session
		if role.ExternalID != "" {
			o.ExternalID = &role.ExternalID
		}
	}))
	found, err := l.config.Credentials.Retrieve(ctx)
	if err != nil {
		return found, problem.New("cannot assume %s: %w", role.ARN, brief(err)).Try("check that the login is fresh, and that the role trusts it")
	}
	return found, nil
}

func (s Source) sts(l *login) *sts.Client {
	return sts.NewFromConfig(l.config, func(o *sts.Options) {
		if s.STSEndpoint != "" {
			o.BaseEndpoint = &s.STSEndpoint
		}
	})
}

// options takes the endpoint for all services. The SDK reads that only after it
// has made the STS client of a profile's role.
func (s Source) options(endpoint string, chain *mfaChain) ([]func(*config.LoadOptions) error, error) {
	redirect := func(o *sts.Options) {
		if to := cmp.Or(s.STSEndpoint, cloud.Value(o.BaseEndpoint), endpoint); to != "" {
			o.BaseEndpoint = &to
		}
	}
	options := []func(*config.LoadOptions) error{
		config.WithSharedConfigProfile(s.Profile), config.WithDefaultRegion(cmp.Or(s.Region, "us-east-1")), config.WithLogger(logging.Nop{}),
		config.WithSharedConfigFiles(filepath.SplitList(s.ConfigFiles)), config.WithSharedCredentialsFiles(filepath.SplitList(s.CredentialsFiles)),
		config.WithHTTPClient(awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) { t.MaxIdleConnsPerHost = t.MaxIdleConns })),
		config.WithAPIOptions([]func(*middleware.Stack) error{checkReplies, recordCalls}),
		config.WithAssumeRoleCredentialOptions(func(o *stscreds.AssumeRoleOptions) {
			if client, ok := o.Client.(*sts.Client); ok {
				o.Client = sts.New(client.Options(), redirect)
			}
			chain.prepare(o)
		}),
		config.WithWebIdentityRoleCredentialOptions(func(o *stscreds.WebIdentityRoleOptions) {
			if client, ok := o.Client.(*sts.Client); ok {
				o.Client = sts.New(client.Options(), redirect)
			}
		}),
		config.WithRetryer(func() aws.Retryer {
			return retry.NewStandard(func(o *retry.StandardOptions) {
				// The SDK's retry quota would run out on a fleet that is throttled.
				o.MaxAttempts = cloud.Attempts
				o.RateLimiter = ratelimit.None
				o.Backoff = retry.BackoffDelayerFunc(func(attempt int, _ error) (time.Duration, error) { return cloud.Backoff(attempt), nil })
			})
		}),
	}
	if s.KeyID != "" {
		options = append(options, config.WithCredentialsProvider(credentials.NewStaticCredentialsProvider(s.KeyID, s.Secret, s.Token)))
	}
	if s.CABundle == "" {
		return options, nil
	}
	bundle, err := files.ReadText(s.CABundle)
	return append(options, config.WithCustomCABundle(bytes.NewReader(bundle))), err
}
