package aws

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sso"
	"github.com/aws/aws-sdk-go-v2/service/ssooidc"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
)

// checkReplies adds the checks to every call, also to those that the SDK makes
// by itself for credentials.
func checkReplies(stack *middleware.Stack) error {
	// The first of this step's middleware sees the decoded result, and the last sees the raw reply.
	if err := stack.Deserialize.Add(middleware.DeserializeMiddlewareFunc("RequireAnswer", requireAnswer), middleware.Before); err != nil {
		return err
	}
	return stack.Deserialize.Add(middleware.DeserializeMiddlewareFunc("BoundReply", boundReply), middleware.After)
}

func boundReply(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler) (middleware.DeserializeOutput, middleware.Metadata, error) {
	out, metadata, err := next.HandleDeserialize(ctx, in)
	response, isHTTP := out.RawResponse.(*smithyhttp.Response)
	if err == nil && isHTTP {
		err = cloud.Bound(ctx, response.Response)
	}
	return out, metadata, err
}

func requireAnswer(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler) (middleware.DeserializeOutput, middleware.Metadata, error) {
	out, metadata, err := next.HandleDeserialize(ctx, in)
	if err == nil && !hasAnswer(out) {
		err = cloud.NotOwnAnswer("it lacks what was asked for")
	}
	return out, metadata, err
}

// hasAnswer reports whether a result has the part that AWS always sends. The SDK
// decodes any JSON or XML at all, and leaves empty what it does not find there.
func hasAnswer(out middleware.DeserializeOutput) bool {
	switch result := out.Result.(type) {
	case *eks.ListClustersOutput:
		return result.Clusters != nil && !slices.Contains(result.Clusters, "")
	case *eks.DescribeClusterOutput:
		return result.Cluster != nil && result.Cluster.Name != nil
	case *eks.ListAccessEntriesOutput:
		return result.AccessEntries != nil
	case *eks.ListAssociatedAccessPoliciesOutput:
		return result.AssociatedAccessPolicies != nil
	case *s3.ListObjectsV2Output:
		return result.IsTruncated != nil || result.Name != nil || len(result.Contents) > 0
	case *sts.GetCallerIdentityOutput:
		return result.Arn != nil
	case *sts.AssumeRoleOutput:
		return result.Credentials != nil
	case *sts.AssumeRoleWithWebIdentityOutput:
		return result.Credentials != nil
	case *sso.GetRoleCredentialsOutput:
		return result.RoleCredentials != nil
	case *ssooidc.CreateTokenOutput:
		return result.AccessToken != nil
	default:
		return true
	}
}
