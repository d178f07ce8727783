package wiring

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/same"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// Kind is how much can be said of a target. Scripts read these words.
type Kind string

// The kinds.
const (
	// Known is a cluster that the code settles.
	Known Kind = "cluster"
	// FollowsEnvironment is whichever cluster a variable or the current context gives.
	FollowsEnvironment Kind = "environment"
	// AfterApply is a cluster that does not exist yet.
	AfterApply Kind = "after-apply"
	// Unconfigured is no cluster at all.
	Unconfigured Kind = "unconfigured"
	// Unknown is a cluster that cannot be told.
	Unknown Kind = "unknown"
)

// Target is where a provider's requests go. All of it may be printed.
type Target struct {
	cluster.Identity

	Kind Kind
	// Server is today's, if it is known and is no secret.
	Server string
	// Context is the name of the user's context for the cluster, if they have one.
	Context string
	// Lookalike is set if they have none, to a context with the cluster's server and another CA.
	Lookalike string
	// Reference is the resource that the cluster is or waits for, the part of the
	// environment that is followed, or what is unknown. Reason goes after it.
	Reference, Reason string

	// IsOutdated is set when that context has another server or CA than the provider.
	IsOutdated bool
	// UsesContext is set when the provider itself goes through that context.
	UsesContext bool
	// LacksContext is set when the provider names a context that its kubeconfig does not have.
	LacksContext bool
}

// Why returns the reference together with its reason.
func (t Target) Why() string { return strings.TrimSpace(t.Reference + " " + t.Reason) }

// findTarget works the target out as the provider does: setting by setting, with
// the block over the environment, and both over the kubeconfig.
func (p *Provider) findTarget() (Target, Cluster) {
	var t Target
	var c Cluster
	host := p.host()
	switch {
	case p.Obstacle != tfeval.Gap{}:
		t = Target{Kind: Unknown, Reference: p.Obstacle.Reference, Reason: p.Obstacle.Reason}
	case !host.IsEmpty():
		t, c = p.targetOfHost(host)
		t = following(t, p.hostChooser())
	case p.mayHaveUnseenBlock():
		t = Target{Kind: Unknown, Reference: "its block", Reason: "may be in code that is not known"}
	case p.Kubeconfig.IsRead():
		t, c = p.targetOfKubeconfig()
	default:
		t = Target{Kind: Unconfigured, Server: p.Spec.fallback()}
	}
	t.Identity = c.Identity
	t.Server = contexts.PrintableServer(t.Server)
	if !host.IsEmpty() && host.IsSecret() && !p.isEndpointOfResource(host) {
		t.Server = ""
	}

	match := p.Wiring.contextOf(c, p.Kubeconfig.Context)
	if match == nil {
		t.Lookalike = p.Wiring.lookalikeOf(c)
		return t, c
	}
	t.Context = match.Name
	if t.Kind == Unknown && c.Foreign != nil {
		t = Target{Kind: Known, Identity: match.Identity, Context: match.Name}
	}
	t.UsesContext = host.IsEmpty() && match.Name == p.Kubeconfig.Context
	t.IsOutdated = disagreesWithState(match, c)
	if !host.IsEmpty() && len(c.Servers) > 0 {
		ca := c.CA
		if same.IsPEM(p.caOfHost()) {
			ca = p.caOfHost()
		}
		t.IsOutdated = t.IsOutdated || same.CA(match.CA(), ca) == same.No
	}
	return t, c
}

func (p *Provider) mayHaveUnseenBlock() bool {
	return p.Block == nil && len(p.Wiring.evaluation.Missing) > 0
}

// isEndpointOfResource reports whether a host is just what a cluster's resource gives. That is no secret, even if it is marked as one.
func (p *Provider) isEndpointOfResource(host tfeval.Value) bool {
	c := p.Wiring.ClusterBehind(host)
	return c.Resource != nil && c.HasServer(p.withScheme(host.Text()))
}

// following marks a target as decided by a part of the environment, unless that is "".
func following(t Target, environment string) Target {
	if environment != "" {
		t.Kind = FollowsEnvironment
		t.Reference = environment
	}
	return t
}

func (p *Provider) targetOfHost(host tfeval.Value) (Target, Cluster) {
	c := p.Wiring.ClusterBehind(host)
	t := Target{Kind: Known}
	if c.Resource != nil {
		t.Reference = c.Resource.Address
	}
	switch {
	case host.IsKnown():
		t.Server = p.serverBehind(p.withScheme(host.Text()))
		if c.Resource == nil && len(c.Servers) == 0 {
			c = p.Wiring.clusterAt(t.Server, p.caOfHost(), "")
		}
		c.Servers = append(slices.Clip(c.Servers), t.Server)
		return t, c
	case c.IsMade() && c.Resource.State().IsNull():
		t.Kind = AfterApply
		return t, c
	case c.Name != "" && !host.Gap.Optional:
		// A data source or a stack that has not been read still names its cluster.
		return t, c
	case c.Foreign != nil && !host.Gap.Optional:
		// Its name is not known, and the stack that has it is.
		return unknownTarget(host.Gap), c
	default:
		return unknownTarget(withGapOfName(host.Gap, c.Resource)), Cluster{}
	}
}

// serverBehind returns the cluster's own server if a host is the forwarded port of one of the user's contexts.
func (p *Provider) serverBehind(host string) string {
	tlsName := p.Effective(TLSServerName)
	if !p.Wiring.contexts.HasTunnels() || !tlsName.IsKnown() || p.SkipsTLSCheck() {
		return host
	}
	return p.Wiring.contexts.ServerBehind(&api.Cluster{Server: host, TLSServerName: tlsName.Text()}, p.caOfHost())
}

// withGapOfName adds, to the gap of a data source that has not been read, why the name that it asks for is not known either.
func withGapOfName(gap tfeval.Gap, r *tfeval.Resource) tfeval.Gap {
	if r == nil || r.Address != gap.Reference {
		return gap
	}
	if name := r.Config.Get("name"); !name.IsKnown() && !gap.IsVoid {
		gap.Reason += ", and " + name.Gap.String()
	}
	return gap
}

func unknownTarget(gap tfeval.Gap) Target {
	if gap.AfterApply {
		return Target{Kind: AfterApply, Reference: gap.Reference}
	}
	return Target{Kind: Unknown, Reference: gap.Reference, Reason: gap.Reason}
}

// withScheme gives a host the scheme that the provider would.
func (p *Provider) withScheme(host string) string {
	if strings.Contains(host, "://") {
		return host
	}
	usesTLS := !p.Effective(CA).IsEmpty() || !p.Given(ClientCertificate).IsEmpty() || p.SkipsTLSCheck()
	if usesTLS {
		return "https://" + host
	}
	return "http://" + host
}

func (p *Provider) targetOfKubeconfig() (Target, Cluster) {
	k := p.Kubeconfig
	switch {
	case k.Writer != nil && (k.Cluster == nil || !k.IsKnown()):
		t := Target{Kind: AfterApply, Reference: k.Writer.Address}
		if k.Writer.IsCluster() {
			return t, p.Wiring.ClusterOf(k.Writer)
		}
		return t, Cluster{}
	case !k.IsKnown():
		return unknownTarget(k.Gap), Cluster{}
	case k.Unreadable != "":
		t := Target{Kind: Unconfigured, Server: p.Spec.fallback(), Reference: k.Unreadable, Reason: "is missing or cannot be read"}
		return following(t, k.Variable), Cluster{}
	case k.Cluster == nil && k.IsPinned:
		reference := "the context " + Printable(p.Given(KubeconfigContext))
		return Target{Kind: Unknown, Reference: reference, Reason: "is not in " + k.Paths[0], LacksContext: true}, Cluster{}
	case k.Cluster == nil:
		return following(Target{}, p.kubeconfigChooser()), Cluster{}
	default:
		server := p.Wiring.contexts.ServerBehind(k.Cluster, k.CA)
		t := following(Target{Kind: Known, Server: server}, p.kubeconfigChooser())
		return t, p.Wiring.clusterAt(server, k.CA, k.Context)
	}
}

// kubeconfigChooser returns the part of the environment that decides which
// cluster the kubeconfig gives, or "" if the code decides that.
func (p *Provider) kubeconfigChooser() string {
	k := p.Kubeconfig
	if k.IsPinned || k.Writer != nil {
		return cmp.Or(p.VariableFor(KubeconfigCluster), k.Variable)
	}
	return cmp.Or(p.VariableFor(KubeconfigCluster), p.VariableFor(KubeconfigContext), "the current context of "+k.Paths[0])
}
