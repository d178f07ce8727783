package aws

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/logincreds"
	"github.com/aws/aws-sdk-go-v2/credentials/ssocreds"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
)

// tokenLife is a minute short of the fifteen for which EKS accepts a token.
const tokenLife = 14 * time.Minute

// TokenRequest says whose token is wanted, and for which cluster.
type TokenRequest struct {
	// Cluster is its name or, on Outposts, its ID.
	Cluster, Region, Profile, RoleARN string
}

// Key changes whenever the token's user might.
func (r TokenRequest) Key() string {
	home := filepath.Dir(config.DefaultSharedConfigFilename())
	sessions, _ := filepath.Glob(filepath.Join(home, "sso", "cache", "*"))
	logins, _ := filepath.Glob(filepath.Join(home, "login", "cache", "*"))
	files := slices.Concat([]string{configFile(), credentialsFile(), os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE")}, sessions, logins)
	return cloud.IdentityKey([]string{"eks", r.Cluster, r.Region, r.Profile, r.RoleARN}, []string{"AWS_"}, files)
}

// Fetch signs a request to STS, which the cluster will send to learn who signed
// it. keep says that the credentials cost a call, and that Key covers them.
func (r TokenRequest) Fetch(ctx context.Context) (token cloud.Token, keep bool, err error) {
	// The session's name is the one that "aws eks get-token" uses, which RBAC may refer to.
	l, found, err := Source{Profile: r.Profile, Region: r.Region, Role: Role{ARN: r.RoleARN, Session: "EKSGetTokenAuth"}}.load(ctx)
	if err != nil {
		return token, false, fmt.Errorf("%s: %w", describeProfile(r.Profile), err)
	}
	if r.Region != "" {
		l.config.Region = r.Region
	}

	token.Expires = time.Now().Add(tokenLife)
	if found.CanExpire && found.Expires.Before(token.Expires) {
		token.Expires = found.Expires
	}
	signed, err := sts.NewPresignClient(sts.NewFromConfig(l.config, func(o *sts.Options) {
		o.Credentials = credentials.StaticCredentialsProvider{Value: found}
		o.Retryer = aws.NopRetryer{}
		// The presigner leaves out the expiry, which EKS demands.
		o.APIOptions = append(o.APIOptions, smithyhttp.SetHeaderValue("x-k8s-aws-id", r.Cluster), smithyhttp.SetHeaderValue("X-Amz-Expires", "60"))
	})).PresignGetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
	if err != nil {
		return token, false, brief(err)
	}
	token.Value = "k8s-aws-v1." + base64.RawURLEncoding.EncodeToString([]byte(signed.URL))
	remote := []string{ssocreds.ProviderName, logincreds.ProviderName, stscreds.ProviderName, stscreds.WebIdentityProviderName}
	return token, slices.Contains(remote, found.Source) && (found.Source != stscreds.ProviderName || !usesProcess()), nil
}

// usesProcess reports whether a role may start from a credential_process, which
// can change its user without any file or variable showing it.
func usesProcess() bool {
	return slices.ContainsFunc([]string{configFile(), credentialsFile()}, func(path string) bool {
		text, _ := os.ReadFile(path)
		return bytes.Contains(text, []byte("credential_process"))
	})
}
