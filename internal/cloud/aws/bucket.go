package aws

import (
	"cmp"
	"context"
	"crypto/md5"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// Logins is shared by buckets, so that each source is logged in once.
type Logins struct {
	memo      cloud.Memo[Source, *login]
	endpoints cloud.Memo[Source, string]
}

// Bucket is a [cloud.Bucket] in S3.
type Bucket struct {
	Logins *Logins
	Source Source

	Name, Endpoint             string
	PathStyle, FIPS, DualStack bool
	// CustomerKey is the key of SSE-C.
	CustomerKey []byte
}

// call logs in and makes a call. If S3 says that the bucket is in another
// region, it calls again there.
func (b Bucket) call(ctx context.Context, permission string, call func(*s3.Client) error) error {
	l, err := b.Logins.memo.Do(b.Source, func() (*login, error) {
		l, _, err := b.Source.load(ctx)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", describeProfile(b.Source.Profile), err)
		}
		// The SDK's client would take an SSE-C key along a redirect.
		if built, ok := l.config.HTTPClient.(*awshttp.BuildableClient); ok {
			l.config.HTTPClient = &http.Client{Transport: built.GetTransport(), CheckRedirect: cloud.Stay}
		}
		return l, nil
	})
	if err != nil {
		return err
	}
	region := cmp.Or(b.Source.Region, l.config.Region)
	err = call(b.client(l, region))
	if refusal, ok := errors.AsType[*awshttp.ResponseError](err); ok && refusal.Response.Response != nil {
		if home := refusal.Response.Header.Get("X-Amz-Bucket-Region"); home != "" && home != region {
			err = call(b.client(l, home))
		}
	}
	return b.explain(l, err, permission)
}

func (b Bucket) client(l *login, region string) *s3.Client {
	return s3.NewFromConfig(l.config, func(o *s3.Options) {
		o.Region = region
		o.UsePathStyle = b.PathStyle
		if b.Endpoint != "" {
			o.BaseEndpoint = &b.Endpoint
		}
		if b.FIPS {
			o.EndpointOptions.UseFIPSEndpoint = aws.FIPSEndpointStateEnabled
		}
		if b.DualStack {
			o.EndpointOptions.UseDualStackEndpoint = aws.DualStackEndpointStateEnabled
		}
	})
}

func (b Bucket) explain(l *login, err error, permission string) error {
	refusal, ok := errors.AsType[smithy.APIError](err)
	if !ok {
		return l.explain(err, permission)
	}
	switch e := problem.New("%w", brief(err)); refusal.ErrorCode() {
	case "NoSuchKey":
		return fs.ErrNotExist
	case "NotFound": // the SDK's name for a 404 that has no code
		return cloud.NotOwnAnswer("it is a 404 that does not say what is missing")
	case "NoSuchBucket":
		return problem.New("there is no bucket %q", b.Name).Try("check the backend's bucket")
	case "ExpiredToken", "InvalidAccessKeyId", "InvalidToken", "SignatureDoesNotMatch":
		return l.renew(err)
	case "AccessDenied":
		return e.Try("it takes " + permission + "; another profile can be named with --backend-config profile=NAME")
	case "InvalidRequest", "InvalidArgument":
		return e.Try("if the state is under SSE-C, set AWS_SSE_CUSTOMER_KEY")
	default:
		return l.explain(err, permission)
	}
}

// Get implements [cloud.Bucket].
func (b Bucket) Get(ctx context.Context, name string) (body io.ReadCloser, err error) {
	input := &s3.GetObjectInput{Bucket: &b.Name, Key: &name}
	if key := b.CustomerKey; key != nil {
		sum := md5.Sum(key)
		input.SSECustomerAlgorithm = new("AES256")
		input.SSECustomerKey = new(base64.StdEncoding.EncodeToString(key))
		input.SSECustomerKeyMD5 = new(base64.StdEncoding.EncodeToString(sum[:]))
	}
	// Without the second permission, S3 denies what it does not have.
	err = b.call(ctx, "s3:GetObject and s3:ListBucket", func(api *s3.Client) error {
		out, err := api.GetObject(cloud.ForState(ctx), input)
		if err != nil {
			return err
		}
		body = out.Body
		if out.ETag == nil {
			body, err = cloud.RefuseBlank(body)
		}
		return err
	})
	return body, err
}

// List implements [cloud.Bucket].
func (b Bucket) List(ctx context.Context, prefix string) (names []string, err error) {
	err = b.call(ctx, "s3:ListBucket", func(api *s3.Client) error {
		listing := cloud.ForList(ctx)
		for pages := s3.NewListObjectsV2Paginator(api, &s3.ListObjectsV2Input{Bucket: &b.Name, Prefix: &prefix}); pages.HasMorePages(); {
			page, err := pages.NextPage(listing)
			if err != nil {
				return err
			}
			for _, object := range page.Contents {
				names = append(names, cloud.Value(object.Key))
			}
		}
		return nil
	})
	return names, err
}
