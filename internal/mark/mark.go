// Package mark is the record, in a kubeconfig entry's extensions, that the
// entry is ours and where it came from. It holds no secret and no time, so
// that a sync with no news writes nothing. docs/kubeconfig.md has the format.
package mark

import (
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/filter"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// Extension is the name of the extension that holds a mark.
const Extension = "tfctx"

// Mark is a context's mark. That of a cluster or user entry has only the ID.
type Mark struct {
	// ID is the cloud address or, for a cluster without one, where it was first seen.
	ID        string           `json:"id"`
	Platform  cluster.Platform `json:"platform,omitempty"`
	Partition string           `json:"partition,omitempty"`
	Account   string           `json:"account,omitempty"`
	Group     string           `json:"group,omitempty"`
	Region    string           `json:"region,omitempty"`
	Name      string           `json:"name,omitempty"`
	// Label is what a cluster with no name goes by in its source.
	Label string `json:"label,omitempty"`
	// Variant tells a second context of the cluster, which a rule or --variant asked for, from the first.
	Variant string `json:"variant,omitempty"`
	// VariantFlags names the login flags that came with --variant. Only another --variant changes what they chose.
	VariantFlags []string `json:"variantFlags,omitempty"`
	// Wrapper goes before the login command. Its templates are not filled in.
	Wrapper []string `json:"loginWrapper,omitempty"`
	// LoginEnv names the login's variables that came from the settings. Their values may be secrets.
	LoginEnv []string `json:"loginEnv,omitempty"`

	// Fingerprints has one for each of the cluster's endpoints. Superseded has
	// those of earlier builds, by which an old state is known for what it is.
	Fingerprints []cluster.Fingerprint `json:"fingerprints,omitempty"`
	Superseded   []cluster.Fingerprint `json:"superseded,omitempty"`

	Login  Login   `json:"login,omitzero"`
	Claims []Claim `json:"sources,omitempty"`
	// Gone is the claim whose end made the context stale.
	Gone Claim `json:"gone,omitzero"`
	// ProtectedBy has the key of each source at whose last sync a rule protected the context.
	ProtectedBy []string `json:"protectedBy,omitempty"`

	Route
}

// Claim says that a source holds the cluster.
type Claim struct {
	Key string `json:"key"`
	// Dir is the Terraform directory, if there is one. Workspace is set only
	// for a source that was reached through it.
	Dir       string `json:"dir,omitempty"`
	Workspace string `json:"workspace,omitempty"`
	// Env is the environment that the directory was read in, if any.
	Env     string `json:"env,omitempty"`
	Lineage string `json:"lineage,omitempty"`
	Address string `json:"address"`
	Rank    Rank   `json:"rank"`
	// Serial is set in [Mark.Gone] alone: it is that of the state which lacked the cluster.
	Serial uint64 `json:"serial,omitempty,string"`
	Recipe Recipe `json:"read,omitzero"`
	// Search is set for a state that was found among others.
	Search Search `json:"search,omitzero"`
}

// Search is a sync that looked for roots or workspaces, so that "sync --all" can look for new ones.
type Search struct {
	filter.Filter

	// Dir is the real path of the directory that was named.
	Dir string `json:"dir"`
	// Roots is [Every] if the roots below it were read. Workspace is [Every], a name, or empty.
	Roots     string `json:"roots,omitempty"`
	Workspace string `json:"workspace,omitempty"`
	// Env is [Every], a name, or empty.
	Env string `json:"env,omitempty"`
	// Name, Profile and Backend are as in a [Recipe].
	Name    string   `json:"name,omitempty"`
	Profile string   `json:"awsProfile,omitempty"`
	Backend []string `json:"backend,omitempty"`
}

// Every stands for all roots, or all workspaces. A boolean would not survive az.
const Every = "*"

// Recipe is how a source was synced, so that it can be synced so again.
type Recipe struct {
	filter.Filter
	Reading

	// Name is the template for new contexts.
	Name string `json:"name,omitempty"`
	// Scope is [Listed] or empty.
	Scope string `json:"scope,omitempty"`
}

// Listed is the scope of a cloud that was asked for all its clusters, and not just about this one.
const Listed = "listed"

// Reading is what it took to read a source.
type Reading struct {
	Profile string `json:"awsProfile,omitempty"`
	// Backend has the settings that are no secret, and Trusted the backend's hosts that the user vouched for.
	Backend []string `json:"backend,omitempty"`
	Trusted []string `json:"trusted,omitempty"`
	// Alone has the settings with which to read it when its directory no longer leads to it.
	Alone []string `json:"alone,omitempty"`
	// Place is a digest of the directory's backend settings, if those alone give no address.
	Place string `json:"place,omitempty"`
}

// Login holds the choices that stick to a context.
type Login struct {
	AWSProfile     string `json:"awsProfile,omitempty"`
	AWSRoleARN     string `json:"awsRoleARN,omitempty"`
	AzureLogin     string `json:"azureLogin,omitempty"`
	GCPAccount     string `json:"gcpAccount,omitempty"`
	GCPImpersonate string `json:"gcpImpersonate,omitempty"`
	// Credentials is "admin" or empty. A boolean would not survive az.
	Credentials string            `json:"credentials,omitempty"`
	Endpoint    platform.Endpoint `json:"endpoint,omitempty"`
	// Auth is "builtin", "vendor" or empty.
	Auth string `json:"auth,omitempty"`
}

const adminCredentials, builtinAuth, vendorAuth = "admin", "builtin", "vendor"

// Identity returns the cluster's place in its cloud.
func (m Mark) Identity() cluster.Identity {
	return cluster.Identity{
		Platform: m.Platform, Partition: m.Partition, Account: m.Account, Group: m.Group, Region: m.Region, Name: m.Name,
	}
}

// SetIdentity records an identity, and its cloud address if it has one.
func (m *Mark) SetIdentity(id cluster.Identity) {
	m.Platform = id.Platform
	m.Partition = id.Partition
	m.Account = id.Account
	m.Group = id.Group
	m.Region = id.Region
	m.Name = id.Name
	if address := id.ID(); address != "" {
		m.ID = address
	}
}

// Options returns the login choices.
func (m Mark) Options() platform.Options {
	l := m.Login
	return platform.Options{
		AWSProfile: l.AWSProfile, AWSRoleARN: l.AWSRoleARN, AzureLogin: l.AzureLogin,
		GCPAccount: l.GCPAccount, GCPImpersonate: l.GCPImpersonate,
		Admin: l.Credentials == adminCredentials, Endpoint: l.Endpoint, Builtin: l.Auth == builtinAuth,
		Vendor: l.Auth == vendorAuth,
	}
}

// SetOptions records the login choices.
func (m *Mark) SetOptions(o platform.Options) {
	m.Login = Login{AWSProfile: o.AWSProfile, AWSRoleARN: o.AWSRoleARN, AzureLogin: o.AzureLogin, Endpoint: o.Endpoint}
	m.Login.GCPAccount = o.GCPAccount
	m.Login.GCPImpersonate = o.GCPImpersonate
	if o.Admin {
		m.Login.Credentials = adminCredentials
	}
	if o.Vendor {
		m.Login.Auth = vendorAuth
	}
	if o.Builtin {
		m.Login.Auth = builtinAuth
	}
}

// Stale reports whether the cluster is believed to be gone.
func (m Mark) Stale() bool { return len(m.Claims) == 0 || m.Gone.Key != "" }

// LooksStale is like [Mark.Stale], for a mark of which only the keys have been read.
func LooksStale(keys []string) bool {
	// Only a context's mark of this version is sure to have fingerprints.
	return slices.Contains(keys, "fingerprints") && (!slices.Contains(keys, "sources") || slices.Contains(keys, "gone"))
}

// Best returns the claim of the highest rank or, for want of any, the last one.
func (m Mark) Best() Claim {
	if len(m.Claims) == 0 {
		return m.Gone
	}
	return slices.MaxFunc(m.Claims, func(a, b Claim) int { return int(a.Rank - b.Rank) })
}

// Terraform returns the best claim that is not a cloud's, if there is one.
func (m Mark) Terraform() Claim {
	if own := slices.DeleteFunc(slices.Clone(m.Claims), func(c Claim) bool { return c.Rank == Rank(cluster.Cloud) }); len(own) > 0 {
		m.Claims = own
	}
	return m.Best()
}
