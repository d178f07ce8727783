package status

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/cloud/aws"
	"github.com/tfctx/kubectl-tfctx/internal/kube"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// logInWithMFA follows a login program that has failed. Those are given no terminal, so one
// whose profile takes an MFA code fails unless it has a session. The same token is then
// signed here, with the code that the whole command asks for once.
func logInWithMFA(ctx context.Context, client *kube.Client, failure error) error {
	request, isKnown := tokenRequestOf(client.LoginProgram())
	if !isKnown || kube.StepOf(failure) != kube.Login || !aws.TakesMFACode(request.Profile) {
		return failure
	}
	token, _, err := request.Fetch(ctx)
	if _, isAboutCode := errors.AsType[aws.MFAError](err); isAboutCode {
		return kube.LoginFailure(err)
	}
	if err != nil {
		return failure
	}
	return client.UseToken(token.Value)
}

// tokenRequestOf returns false unless a login is sure to give the same token as the request.
func tokenRequestOf(login *api.ExecConfig) (aws.TokenRequest, bool) {
	r, _ := platform.Recognise(login)
	if r.Platform != cluster.EKS {
		return aws.TokenRequest{}, false
	}
	isPlain := login.Command == "aws" || r.Options.Builtin && len(login.Args) > 0 && login.Args[0] == "token"
	hasOtherVariable := slices.ContainsFunc(login.Env, func(v api.ExecEnvVar) bool { return v.Name != "AWS_PROFILE" })
	// Keys in the environment beat a profile that only a variable names.
	mayUseOtherKeys := len(login.Env) > 0 && os.Getenv("AWS_ACCESS_KEY_ID") != ""
	request := aws.TokenRequest{Cluster: cmp.Or(r.Access.OutpostID, r.Name), Region: r.Region, Profile: r.Options.AWSProfile, RoleARN: r.Options.AWSRoleARN}
	return request, isPlain && !hasOtherVariable && !mayUseOtherKeys
}
