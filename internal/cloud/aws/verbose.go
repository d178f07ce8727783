package aws

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sso"
	"github.com/aws/aws-sdk-go-v2/service/ssooidc"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/verbose"
)

// load makes sure that there are credentials, logs where they are from, and returns them.
func (s Source) load(ctx context.Context) (*login, aws.Credentials, error) {
	started := time.Now()
	l, found, err := s.findCredentials(ctx)
	who := "AWS default credentials"
	switch {
	case s.KeyID != "":
		who = "AWS keys of the backend"
	case s.profileInEffect() != "":
		who = describeProfile(s.profileInEffect())
	}
	verbose.From(ctx).Record(verbose.Identity, started,
		who, verbose.Labelled("account", found.AccountID), verbose.Labelled("from", found.Source), verbose.Outcome(err))
	return l, found, err
}

// recordCalls logs every call, also those that the SDK makes by itself for credentials.
func recordCalls(stack *middleware.Stack) error {
	if err := stack.Initialize.Add(middleware.InitializeMiddlewareFunc("RecordIdentity", recordIdentity), middleware.After); err != nil {
		return err
	}
	return stack.Deserialize.Add(middleware.DeserializeMiddlewareFunc("RecordRequest", recordRequest), middleware.After)
}

func recordRequest(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler) (middleware.DeserializeOutput, middleware.Metadata, error) {
	started := time.Now()
	out, metadata, err := next.HandleDeserialize(ctx, in)
	request, isHTTP := in.Request.(*smithyhttp.Request)
	if !isHTTP {
		return out, metadata, err
	}
	var response *http.Response
	if raw, ok := out.RawResponse.(*smithyhttp.Response); ok {
		response = raw.Response
	}
	// Of other services, the path may be all that it takes to get credentials, as it is in a container.
	services := []string{eks.ServiceID, s3.ServiceID, sso.ServiceID, ssooidc.ServiceID, sts.ServiceID}
	if !slices.Contains(services, awsmiddleware.GetServiceID(ctx)) {
		ctx = cloud.WithSecretPath(ctx)
	}
	cloud.RecordRequest(ctx, started, request.Request, response)
	return out, metadata, err
}

// recordIdentity logs each role that is assumed, whoever has named it, and who AWS says that the caller is.
func recordIdentity(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
	started := time.Now()
	out, metadata, err := next.HandleInitialize(ctx, in)
	log := verbose.From(ctx)
	switch input := in.Parameters.(type) {
	case *sts.AssumeRoleInput:
		log.Record(verbose.Identity, started, "AWS role "+cloud.Value(input.RoleArn), verbose.Outcome(err))
	case *sts.AssumeRoleWithWebIdentityInput:
		log.Record(verbose.Identity, started, "AWS role "+cloud.Value(input.RoleArn), "by web identity", verbose.Outcome(err))
	case *sso.GetRoleCredentialsInput:
		log.Record(verbose.Identity, started, "AWS role "+cloud.Value(input.RoleName), "account "+cloud.Value(input.AccountId), "by SSO", verbose.Outcome(err))
	}
	if caller, ok := out.Result.(*sts.GetCallerIdentityOutput); ok && err == nil {
		log.Record(verbose.Identity, started, "AWS caller "+cloud.Value(caller.Arn), verbose.Labelled("account", cloud.Value(caller.Account)))
	}
	return out, metadata, err
}
