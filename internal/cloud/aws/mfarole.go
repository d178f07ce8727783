package aws

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/aws-sdk-go-v2/service/sts/types"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tokencache"
)

// usualSession is how long the aws CLI's sessions last, and the most that temporary keys are sure to be given.
const usualSession = time.Hour

// mfaRole stands between the SDK and STS for a role that takes a code.
type mfaRole struct {
	chain   *mfaChain
	profile *config.SharedConfig
	client  *sts.Client
}

// AssumeRole is what the SDK calls in the place of STS.
func (r mfaRole) AssumeRole(ctx context.Context, input *sts.AssumeRoleInput, _ ...func(*sts.Options)) (*sts.AssumeRoleOutput, error) {
	owner, isLongTerm, err := r.chain.owner(ctx)
	if err != nil {
		return nil, err
	}
	device := []string{owner, r.profile.MFASerial, cloud.Value(r.client.Options().BaseEndpoint)}
	key := r.sessionKey(device, *input.RoleArn)

	// AWS takes each code once. So the code buys a session of the key's own, which
	// then assumes the role of each profile that this command needs.
	userKey := ""
	followsRole := r.profile.Source != nil && r.profile.Source.RoleARN != ""
	isShort := time.Duration(*input.DurationSeconds)*time.Second <= usualSession
	if isLongTerm && !followsRole && isShort {
		userKey = cloud.IdentityKey(device, nil, nil)
	}
	session, err := r.chain.mfa.roles.Do(key, func() (*types.Credentials, error) { return r.session(ctx, *input, key, userKey) })
	if err != nil && problem.Remedy(err) == nil {
		err = problem.New("cannot assume %s: %w", r.profile.RoleARN, brief(err)).Try("check the keys of its source profile, and that the role trusts them")
	}
	if err != nil {
		return nil, MFAError{err}
	}
	return &sts.AssumeRoleOutput{Credentials: session}, nil
}

// sessionKey digests the device and the role with all that the profiles say about their roles, down to the root.
func (r mfaRole) sessionKey(device []string, role string) string {
	words := []string{fmt.Sprintf("%q", device), role}
	for p := r.profile; p != nil; p = p.Source {
		words = append(words, p.Profile, p.RoleARN, p.ExternalID, p.RoleSessionName, cloud.Value(p.RoleDurationSeconds).String())
	}
	return cloud.IdentityKey(words, nil, nil)
}

// session returns the one that is kept, or else asks for a code and keeps the new one.
func (r mfaRole) session(ctx context.Context, input sts.AssumeRoleInput, key, userKey string) (*types.Credentials, error) {
	m := r.chain.mfa
	cache := tokencache.Cache(m.Dir())
	if kept := readSession(cache, key); kept != nil {
		return kept, nil
	}
	if m.Person == nil {
		return nil, problem.New("its role takes an MFA code, and there is no terminal to ask on").
			Try("on a terminal, first run: kubectl tfctx token eks --cluster-name any --profile " + plain.Shell(r.chain.name) + " >/dev/null")
	}
	// A role before this one may take a code too, and needs its own turn.
	if _, err := r.client.Options().Credentials.Retrieve(ctx); err != nil {
		return nil, err
	}
	release, err := m.takeTurn(r.profile.MFASerial)
	defer release()
	if err != nil {
		return nil, err
	}
	if kept := readSession(cache, key); kept != nil {
		return kept, nil
	}

	session, err := r.assume(ctx, input, userKey)
	if err != nil {
		return nil, err
	}
	// Strings and a time that has been parsed cannot fail to encode.
	text, _ := json.Marshal(session)
	cache.Write(key, cloud.Token{Value: string(text), Expires: cloud.Value(cloud.Value(session).Expiration)})
	return session, nil
}

// assume sends the code with the request for the role, unless there is a key for a session of the user's own.
func (r mfaRole) assume(ctx context.Context, input sts.AssumeRoleInput, userKey string) (*types.Credentials, error) {
	m := r.chain.mfa
	device := r.profile.MFASerial
	if userKey == "" {
		return m.withCode(device, func(code *string) (*types.Credentials, error) {
			input.TokenCode = code
			out, err := r.client.AssumeRole(ctx, &input)
			return cloud.Value(out).Credentials, err
		})
	}

	user, err := m.users.Do(userKey, func() (*types.Credentials, error) {
		return m.withCode(device, func(code *string) (*types.Credentials, error) {
			request := &sts.GetSessionTokenInput{SerialNumber: &device, TokenCode: code, DurationSeconds: new(int32(usualSession / time.Second))}
			out, err := r.client.GetSessionToken(ctx, request)
			return cloud.Value(out).Credentials, err
		})
	})
	if err != nil {
		return nil, err
	}
	if user == nil {
		return nil, errors.New("STS has given no session")
	}
	input.SerialNumber = nil
	input.TokenCode = nil
	out, err := r.client.AssumeRole(ctx, &input, func(o *sts.Options) {
		o.Credentials = credentials.NewStaticCredentialsProvider(cloud.Value(user.AccessKeyId), cloud.Value(user.SecretAccessKey), cloud.Value(user.SessionToken))
	})
	return cloud.Value(out).Credentials, err
}

// readSession returns nil if there is none that lasts.
func readSession(cache tokencache.Cache, key string) *types.Credentials {
	var session *types.Credentials
	token, isKept := cache.Read(key)
	if !isKept || json.Unmarshal([]byte(token.Value), &session) != nil {
		return nil
	}
	return session
}
