package aws

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// login is a profile's credentials.
type login struct {
	config aws.Config
	// asked is the profile that was asked for, and profile the one in effect,
	// which may come from the environment.
	asked, profile string
	// ownRegion is the profile's or the environment's, if there is one.
	ownRegion                  string
	caller, account, partition string
}

func describeProfile(profile string) string {
	if profile == "" {
		return "AWS"
	}
	return fmt.Sprintf("AWS profile %q", profile)
}

// caller is a profile, and the role that it assumes, if any.
type caller struct{ profile, role string }

// callersFor returns who may ask about a cluster, in the order to try them: each
// profile alone, and then with the role that the cluster's context logs in with.
func (c *Client) callersFor(id cluster.Identity, profiles []string) []caller {
	role := c.RoleFor(id)
	var callers []caller
	for _, profile := range profiles {
		callers = append(callers, caller{profile: profile})
		if role != "" {
			callers = append(callers, caller{profile: profile, role: role})
		}
	}
	return callers
}

// login finds out once whose a profile is, so that an expired one is one error
// and not one for each region.
func (c *Client) login(ctx context.Context, who caller, region string) (*login, error) {
	if region == "" && len(c.Regions) > 0 && !slices.Contains(c.Regions, AllRegions) {
		region = c.Regions[0]
	}
	source := Source{Profile: who.profile, Region: region, Role: Role{ARN: who.role}, quiet: c.Quiet}
	return c.logins.Do(who, func() (*login, error) {
		return cloud.Call(ctx, c.Pool, func() (*login, error) { return identify(ctx, source) })
	})
}

func identify(ctx context.Context, s Source) (*login, error) {
	l, _, err := s.load(ctx)
	if err != nil {
		return nil, err
	}
	caller, err := sts.NewFromConfig(l.config).GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
	if _, refused := errors.AsType[smithy.APIError](err); refused && !passing(err) {
		return nil, l.renew(err)
	} else if err != nil {
		return nil, l.explain(err, "")
	}
	parsed, err := arn.Parse(cloud.Value(caller.Arn))
	l.caller = parsed.String()
	l.account = parsed.AccountID
	l.partition = parsed.Partition
	return l, err
}

// passing reports whether a call was throttled or met an outage, which says nothing of the login.
func passing(err error) bool {
	return retry.IsErrorRetryables{
		retry.RetryableHTTPStatusCode{Codes: retry.DefaultRetryableHTTPStatusCodes}, retry.RetryableErrorCode{Codes: retry.DefaultThrottleErrorCodes},
	}.IsErrorRetryable(err).Bool()
}

func (l *login) eks(region string) *eks.Client {
	return eks.NewFromConfig(l.config, func(o *eks.Options) { o.Region = region })
}

// renew explains a login that does not work, with the command for its kind.
func (l *login) renew(cause error) error {
	if aboutCode, ok := errors.AsType[MFAError](cause); ok {
		return aboutCode
	}
	if problem.Remedy(cause) != nil {
		return fmt.Errorf("there are no AWS credentials: %w", cloud.Brief(cause))
	}
	flag := ""
	if l.profile != "" {
		flag = " --profile " + plain.Shell(l.profile)
	}
	for _, source := range l.config.ConfigSources {
		shared, ok := source.(config.SharedConfig)
		for p := &shared; ok && p != nil && (l.profile != "" || os.Getenv("AWS_ACCESS_KEY_ID") == ""); p = p.Source {
			switch {
			case p.SSOSessionName+p.SSOStartURL != "" && errors.Is(cause, fs.ErrNotExist):
				return problem.New("the AWS SSO login has not been made").Run("aws sso login%s", flag)
			case p.SSOSessionName+p.SSOStartURL != "":
				return problem.New("the AWS SSO login does not work, and may have expired: %w", brief(cause)).Run("aws sso login%s", flag)
			case p.LoginSession != "":
				return problem.New("the AWS login does not work, and may have expired: %w", brief(cause)).Run("aws login%s", flag)
			case p.CredentialProcess != "": // its error quotes what it printed
				return problem.New("the profile's credential_process gave no working credentials").Run("aws sts get-caller-identity%s", flag)
			}
		}
	}
	return problem.New("there are no working AWS credentials: %w", brief(cause)).
		Try("renew the keys in the environment, name a profile with --aws-profile, or run: aws configure" + flag)
}

// explain gives the failure of a call its remedy.
func (l *login) explain(err error, permission string) error {
	if err == nil {
		return nil
	}
	if problem.Remedy(err) != nil {
		return cloud.Brief(err)
	}
	var code string
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		code = refusal.ErrorCode()
	}
	switch e := problem.New("%w", brief(err)); code {
	case "AccessDeniedException", "UnauthorizedOperation":
		return e.Try("allow " + permission)
	case "UnrecognizedClientException": // the same as for bad keys, but STS has accepted these
		return problem.New("this region is not enabled for the account").Try("leave it out; --aws-region all means the enabled ones")
	case "UnknownError": // the SDK's name for an error that has no code
		return cloud.NotOwnAnswer(fmt.Sprintf("it is a %d without an error code", statusOf(err)))
	case "ExpiredTokenException":
		return l.renew(err)
	default:
		return e.Try("try again; if it lasts, check the network and AWS_ENDPOINT_URL")
	}
}

func statusOf(err error) int {
	if refusal, ok := errors.AsType[*smithyhttp.ResponseError](err); ok {
		return refusal.HTTPStatusCode()
	}
	return 0
}

func brief(err error) error {
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		return fmt.Errorf("%s: %.300s", refusal.ErrorCode(), refusal.ErrorMessage())
	}
	return cloud.Brief(err)
}
