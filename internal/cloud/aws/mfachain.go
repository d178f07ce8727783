package aws

import (
	"cmp"
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
)

// TakesMFACode reports whether a profile, or one of its source profiles, has a role that takes a code.
// As for the aws CLI, mfa_serial means nothing without a role. With no name, it is the profile in effect.
func TakesMFACode(profile string) bool {
	all := readSettings()
	name := cmp.Or(profile, EnvironmentProfile(), "default")
	// The bound ends a loop of profiles that name each other.
	for range len(all) {
		if all[name]["role_arn"] != "" && all[name]["mfa_serial"] != "" {
			return true
		}
		name = all[name]["source_profile"]
	}
	return false
}

// mfaChain is a profile with its source profiles, some of whose roles may take a code.
type mfaChain struct {
	mfa  *MFA
	name string
	// roles has the profiles whose roles the SDK has yet to prepare, from the root on.
	roles []*config.SharedConfig
	// root signs with the credentials that the chain starts from.
	root *sts.Client
}

func newMFAChain(ctx context.Context, name string, profile *config.SharedConfig) *mfaChain {
	chain := &mfaChain{name: cmp.Or(name, "default")}
	chain.mfa, _ = ctx.Value(mfaKey{}).(*MFA)
	for p := profile; p != nil; p = p.Source {
		if p.RoleARN != "" && p.WebIdentityTokenFile == "" {
			chain.roles = slices.Insert(chain.roles, 0, p)
		}
	}
	return chain
}

// prepare is an option of the SDK's. That calls it for each role, from the root
// on: once without a client, to check the options, and then with one.
func (c *mfaChain) prepare(o *stscreds.AssumeRoleOptions) {
	if c.mfa == nil || len(c.roles) == 0 {
		return
	}
	// The code is asked for later, and only if there is no session.
	o.TokenProvider = func() (string, error) { return "", nil }
	client, hasClient := o.Client.(*sts.Client)
	if !hasClient {
		return
	}
	profile := c.roles[0]
	c.roles = c.roles[1:]
	c.root = cmp.Or(c.root, client)
	if o.SerialNumber != nil {
		o.Client = mfaRole{chain: c, profile: profile, client: client}
		o.Duration = cmp.Or(cloud.Value(profile.RoleDurationSeconds), usualSession)
	}
}

// owner tells whose credentials the chain starts from. Temporary keys change all the time, so STS is asked about those.
func (c *mfaChain) owner(ctx context.Context) (owner string, isLongTerm bool, err error) {
	keys, err := c.root.Options().Credentials.Retrieve(ctx)
	if err != nil {
		return "", false, err
	}
	if keys.SessionToken == "" {
		return keys.AccessKeyID + " " + keys.SecretAccessKey, true, nil
	}
	caller, err := c.root.GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
	return cloud.Value(cloud.Value(caller).Arn), false, err
}
