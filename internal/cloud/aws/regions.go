package aws

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/xml"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
)

// enabledRegions calls EC2's DescribeRegions by hand. That service's package
// would double the program's size for this one call.
func (l *login) enabledRegions(ctx context.Context) ([]string, error) {
	// EC2's host is STS's by another name, in every partition.
	resolved, err := sts.NewDefaultEndpointResolverV2().ResolveEndpoint(ctx, sts.EndpointParameters{Region: &l.config.Region})
	if err != nil {
		return nil, err
	}
	endpoint := cmp.Or(os.Getenv("AWS_ENDPOINT_URL_EC2"), cloud.Value(l.config.BaseEndpoint), strings.Replace(resolved.URI.String(), "//sts.", "//ec2.", 1))
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSuffix(endpoint, "/")+"/?Action=DescribeRegions&Version=2016-11-15", nil)
	if err != nil {
		return nil, err
	}
	credentials, err := l.config.Credentials.Retrieve(ctx)
	if err == nil {
		err = v4.NewSigner().SignHTTP(ctx, credentials, request, fmt.Sprintf("%x", sha256.Sum256(nil)), "ec2", l.config.Region, time.Now())
	}
	if err != nil {
		return nil, err
	}
	response, err := cloud.Retrying(cloud.Transport(l.config.HTTPClient.Do)).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()

	var reply struct {
		Regions []string `xml:"regionInfo>item>regionName"`
		Code    string   `xml:"Errors>Error>Code"`
	}
	if err := xml.NewDecoder(response.Body).Decode(&reply); err != nil || len(reply.Regions) == 0 {
		return nil, &smithy.GenericAPIError{Code: cmp.Or(reply.Code, response.Status), Message: "the enabled regions cannot be listed"}
	}
	return reply.Regions, nil
}
