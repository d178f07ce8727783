package settings

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/filter"
	"github.com/tfctx/kubectl-tfctx/internal/glob"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// Rule makes choices for the clusters that it matches. With a variant, it makes
// them for a second context.
type Rule struct {
	Match   Match  `yaml:"match"`
	Variant string `yaml:"variant"`
	Protect bool   `yaml:"protect"`
	Choices `yaml:",inline"`
	Route   `yaml:",inline"`
}

// Match is met by a cluster that fits one glob of each list that is given, and has all the tags.
type Match struct {
	Clusters  []string `yaml:"cluster"`
	Accounts  []string `yaml:"account"`
	Regions   []string `yaml:"region"`
	Platforms []string `yaml:"platform"`
	Tags      []string `yaml:"tag"`
}

func (m Match) meets(s cluster.Sighting) bool {
	fits := func(patterns []string, value string) bool { return len(patterns) == 0 || glob.Any(patterns, value) }
	return filter.Filter{Include: m.Clusters, Tags: m.Tags}.Admits(s.Tags, cmp.Or(s.Name, s.Label)) &&
		(fits(m.Accounts, s.Account) || fits(m.Accounts, strings.ToLower(s.Account))) && fits(m.Regions, s.Region) && fits(m.Platforms, string(s.Platform))
}

// Choices are for one context. What is empty is left as it is.
type Choices struct {
	Labels       `yaml:",inline"`
	LoginCommand `yaml:",inline"`

	AWSProfile string `yaml:"aws-profile"`
	AWSRoleARN string `yaml:"aws-role-arn"`
	AzureLogin string `yaml:"azure-login"`
	Endpoint   string `yaml:"endpoint"`
	Auth       string `yaml:"auth"`
	Proxy      string `yaml:"proxy"`
}

func (c Choices) over(lower Choices) Choices {
	return Choices{
		c.Labels.over(lower.Labels), c.Over(lower.LoginCommand), cmp.Or(c.AWSProfile, lower.AWSProfile), cmp.Or(c.AWSRoleARN, lower.AWSRoleARN),
		cmp.Or(c.AzureLogin, lower.AzureLogin), cmp.Or(c.Endpoint, lower.Endpoint), cmp.Or(c.Auth, lower.Auth), cmp.Or(c.Proxy, lower.Proxy),
	}
}

// The words that flags and settings share.
const (
	AutoEndpoint = "auto"
	VendorAuth   = "vendor"
	BuiltinAuth  = "builtin"
)

// Apply puts the choices of login and endpoint into o.
func (c Choices) Apply(o *platform.Options) {
	o.AWSProfile = cmp.Or(c.AWSProfile, o.AWSProfile)
	o.AWSRoleARN = cmp.Or(c.AWSRoleARN, o.AWSRoleARN)
	o.AzureLogin = cmp.Or(c.AzureLogin, o.AzureLogin)
	o.GCPAccount = cmp.Or(c.GCPAccount, o.GCPAccount)
	o.GCPImpersonate = cmp.Or(c.GCPImpersonate, o.GCPImpersonate)
	o.Endpoint = cmp.Or(platform.Endpoint(c.Endpoint), o.Endpoint)
	if c.Endpoint == AutoEndpoint {
		o.Endpoint = ""
	}
	if c.Auth != "" {
		o.Builtin = c.Auth == BuiltinAuth
		o.Vendor = c.Auth == VendorAuth
	}
}

// For returns the choices for a cluster's contexts. From the weakest, they come
// from the user's name, the project, its rules and the user's rules, each in order.
func (u User) For(s cluster.Sighting, p Project) Choices {
	labels := p.over(Labels{Name: u.Name})
	for _, rule := range p.Rules {
		if rule.Match.meets(s) {
			labels = rule.over(labels)
		}
	}
	return u.Variant(s, "").over(Choices{Labels: labels})
}

// Variant returns the choices that the rules of one variant make.
func (u User) Variant(s cluster.Sighting, variant string) (c Choices) {
	for _, rule := range u.Rules {
		if rule.Variant == variant && rule.Match.meets(s) {
			c = rule.over(c)
		}
	}
	return c
}

// Variants names the further contexts that a cluster is to have.
func (u User) Variants(s cluster.Sighting) (names []string) {
	for _, rule := range u.Rules {
		if rule.Variant != "" && !slices.Contains(names, rule.Variant) && rule.Match.meets(s) {
			names = append(names, rule.Variant)
		}
	}
	return names
}

// Protects reports whether a rule of the user's, or of a project, protects a cluster's context. A rule
// for a variant protects that alone. Rules only add up: none lifts what another has asked for.
func (u User) Protects(s cluster.Sighting, variant string, p Project) bool {
	for _, rule := range u.Rules {
		if rule.Protect && (rule.Variant == "" || rule.Variant == variant) && rule.Match.meets(s) {
			return true
		}
	}
	for _, rule := range p.Rules {
		if rule.Protect && rule.Match.meets(s) {
			return true
		}
	}
	return false
}
