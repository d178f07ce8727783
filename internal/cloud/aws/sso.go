package aws

import (
	"context"
	"path/filepath"

	"github.com/aws/aws-sdk-go-v2/credentials/ssocreds"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/tokencache"
)

// ssoSession is how the SDK would refresh a profile's SSO token. It is empty for a profile without one.
type ssoSession struct {
	options ssocreds.SSOTokenProviderOptions
}

// note is an option of the SDK's, which calls it if the profile has a session.
func (s *ssoSession) note(options *ssocreds.SSOTokenProviderOptions) { s.options = *options }

// refresh renews the session's token if it has expired. Profiles and processes take
// turns at this, since each refresh replaces the refresh token that they share.
// Whoever comes second finds a fresh token in the file, and makes no call.
func (s *ssoSession) refresh(ctx context.Context) error {
	tokenFile := s.options.CachedTokenFilepath
	if !files.Exists(tokenFile) {
		return nil
	}
	// The lock is outside the cache's folder, whose files are all taken for tokens.
	ssoFolder := filepath.Dir(filepath.Dir(tokenFile))
	unlock := tokencache.Lock(ctx, filepath.Join(ssoFolder, filepath.Base(tokenFile)+".lock"))
	defer unlock()
	_, err := ssocreds.NewSSOTokenProvider(s.options.Client, tokenFile).RetrieveBearerToken(ctx)
	return err
}
