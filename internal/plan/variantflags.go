package plan

import (
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

const roleFlag = "aws-role-arn"

// LoginFlagNames lists the flags of sync that make a login choice.
func LoginFlagNames() []string {
	return []string{"aws-profile", roleFlag, "azure-login", "admin", "gcp-account", "gcp-impersonate", "endpoint", "auth"}
}

// copyChoices copies the choices that some of [LoginFlagNames] make.
func copyChoices(to *platform.Options, from platform.Options, flags []string) {
	for _, flag := range flags {
		switch flag {
		case "aws-profile":
			to.AWSProfile = from.AWSProfile
		case roleFlag:
			to.AWSRoleARN = from.AWSRoleARN
		case "azure-login":
			to.AzureLogin = from.AzureLogin
		case "admin":
			to.Admin = from.Admin
		case "gcp-account":
			to.GCPAccount = from.GCPAccount
		case "gcp-impersonate":
			to.GCPImpersonate = from.GCPImpersonate
		case "endpoint":
			to.Endpoint = from.Endpoint
		case "auth":
			to.Builtin = from.Builtin
		}
	}
}

// flagsFor returns those of this sync's login flags that concern a platform.
func (p *planner) flagsFor(kind cluster.Platform) []string {
	const set = "set"
	everything := platform.Options{
		AWSProfile: set, AWSRoleARN: set, AzureLogin: set, Admin: true, GCPAccount: set, GCPImpersonate: set, Endpoint: set, Builtin: true,
	}
	return slices.DeleteFunc(slices.Clone(p.LoginFlags), func(flag string) bool {
		var chosen platform.Options
		copyChoices(&chosen, everything, []string{flag})
		return chosen.For(kind) == platform.Options{}
	})
}

// takesFlags reports whether this sync's flags are for a context. With --variant, they are for that alone.
func (p *planner) takesFlags(c *context) bool { return p.Variant == "" || p.isNamedVariant(c) }

func (p *planner) isNamedVariant(c *context) bool {
	return p.Variant != "" && c.mark.Variant == p.Variant
}

// wantedVariants names the further contexts that the settings and --variant ask for. A
// cluster that none of the login flags concerns would only get a copy of its first context.
func (p *planner) wantedVariants(s cluster.Sighting) []string {
	names := p.Settings.Variants(s)
	if p.Variant != "" && len(p.flagsFor(s.Platform)) > 0 {
		names = append(names, p.Variant)
	}
	return names
}

// recordVariantFlags notes which choices --variant has made for a context.
func (p *planner) recordVariantFlags(c *context) {
	if !p.isNamedVariant(c) {
		return
	}
	flags := slices.Concat(c.mark.VariantFlags, p.flagsFor(c.mark.Platform))
	c.mark.VariantFlags = slices.Compact(slices.Sorted(slices.Values(flags)))
}

// replacedRoleHint tells someone who may have wanted two roles that they now have one.
func (p *planner) replacedRoleHint(c *context) error {
	before := c.storedMark.Login.AWSRoleARN
	now := c.mark.Login.AWSRoleARN
	isPlainFlag := p.Variant == "" && slices.Contains(p.LoginFlags, roleFlag)
	if !isPlainFlag || before == "" || now == "" || before == now {
		return nil
	}
	return problem.New("--aws-role-arn replaces the role %s of %s", before, c.name).
		Try("to have a context for each role, sync with: --variant NAME --aws-role-arn " + plain.Shell(before))
}
