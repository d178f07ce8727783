package google

import (
	"context"
	"os"
	"os/exec"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// gcloudFlags returns those that make gcloud the user whom the request names.
func (r TokenRequest) gcloudFlags() []string {
	var flags []string
	if r.Account != "" {
		flags = append(flags, "--account="+r.Account)
	}
	if r.Impersonate != "" {
		flags = append(flags, "--impersonate-service-account="+r.Impersonate)
	}
	return flags
}

// pinnedLogin asks gcloud for the token of the user whom the request names. It never gives another's.
func (r TokenRequest) pinnedLogin(ctx context.Context) (login, error) {
	override := property("auth", "credential_file_override")
	hasOtherLogin := os.Getenv("CLOUDSDK_AUTH_ACCESS_TOKEN")+override+property("auth", "access_token_file") != ""
	if r.Account != "" && hasOtherLogin {
		return login{}, problem.New("gcloud is given a token or a credentials file, which it would use in place of the account %s", r.Account).
			Try("unset CLOUDSDK_AUTH_ACCESS_TOKEN, and gcloud's auth/access_token_file and auth/credential_file_override")
	}
	gcloud, err := exec.LookPath("gcloud")
	if err != nil {
		return login{}, problem.New("this login names its Google account, and gcloud is not on PATH").
			Try("put it there, or sync with --gcp-account '' --gcp-impersonate ''")
	}
	token, err := r.askGcloud(ctx, gcloud)
	// Without an account of its own, gcloud may start from a user whom the cache's key does not cover.
	return login{token: token, keep: !hasOtherLogin}, err
}
