package doctor

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// Kind is how much can be said of a target.
type Kind string

// The kinds.
const (
	Cluster      Kind = "cluster"
	Environment  Kind = "environment"
	AfterApply   Kind = "after-apply"
	Unconfigured Kind = "unconfigured"
	Unknown      Kind = "unknown"
)

// Target is where a provider's requests go.
type Target struct {
	cluster.Identity

	Kind Kind
	// Server is today's, if it is known and may be shown. Context is the user's that has it.
	Server, Context string
	// Reference is the resource that the cluster is or waits for, the part of the
	// environment that is followed, or what is unknown. Reason goes after it.
	Reference, Reason string
	// IsOutdated is set when the context is that of the cluster, and has another server or CA than the provider.
	// IsThrough is set when the provider itself goes through that context, and IsLost when it names one that is not there.
	IsOutdated, IsThrough, IsLost bool
}

// Fallback is where a provider with no host goes.
const Fallback = "http://localhost"

// aim works out the target as the provider does: field by field, with the
// block over the variables, and those over the kubeconfig.
func (w *wiring) aim() {
	server, variable := w.effective(host)
	switch f := w.file; {
	case !server.IsEmpty():
		w.aimAtHost(server)
	case f.isRead():
		variable = w.aimThroughFile()
	default:
		w.Target = Target{Kind: Unconfigured, Server: Fallback}
	}
	if variable != "" {
		w.Target.Kind, w.Target.Reference = Environment, variable
	}
	own := w.cluster
	if authority := []byte(w.given(ca).Text()); isPEM(authority) {
		own.ca = authority
	}
	w.root.match(&w.Target, w.cluster, w.file.context)
	w.Target.IsOutdated = w.Target.IsOutdated || !server.IsEmpty() && w.root.isOutdated(w.Target.Context, own)
	w.Target.IsThrough = server.IsEmpty() && w.Target.Context == w.file.context
	if u, err := url.Parse(w.Target.Server); err != nil || w.cluster.isSensitive {
		w.Target.Server = ""
	} else if u.Host != "" {
		w.Target.Server = (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
	}
}

// match fills in a target's identity and context.
func (r *Root) match(t *Target, c ref, preferred string) {
	t.Identity, t.Context = c.Identity, r.contextOf(c, preferred)
	t.IsOutdated = c.address != "" && r.isOutdated(t.Context, c)
}

func (r *Root) isOutdated(context string, c ref) bool {
	return context != "" && len(c.servers) > 0 && slices.ContainsFunc(r.known, func(k ref) bool {
		return k.context == context && (k.isOurs && c.address != "" && !c.hasServer(k.servers[0]) || len(k.ca)*len(c.ca) > 0 && !sameCA(k.ca, c.ca))
	})
}

// Made returns the clusters that the root has made.
func (r *Root) Made() (all []Target) {
	for _, resource := range r.made {
		if c := r.refTo(resource); c.isMade() && c.address != "" {
			t := Target{Kind: Cluster, Server: c.servers[0], Reference: resource.Address}
			r.match(&t, c, "")
			all = append(all, t)
		}
	}
	return all
}

func (w *wiring) aimAtHost(server tfeval.Value) {
	w.cluster = w.root.refOf(server)
	if made := w.cluster.resource; made != nil {
		w.Target.Reference = made.Address
	}
	switch {
	case server.IsKnown():
		w.Target.Kind, w.Target.Server = Cluster, w.url(server.Text())
		if w.cluster.resource == nil {
			w.cluster = w.root.at(w.Target.Server, []byte(w.given(ca).Text()))
			w.cluster.isSensitive = isSecret(server)
		}
		w.cluster.servers = append(slices.Clip(w.cluster.servers), w.Target.Server)
	case w.cluster.isMade() && w.cluster.resource.State().IsNull():
		w.Target.Kind = AfterApply
	case w.cluster.Name != "" && !server.Gap.Optional:
		w.Target.Kind = Cluster
	default:
		w.cluster = ref{}
		w.unknown(server)
	}
}

func (w *wiring) unknown(v tfeval.Value) {
	if w.Target = (Target{Kind: Unknown, Reference: v.Gap.Reference, Reason: v.Gap.Reason}); v.Gap.AfterApply {
		w.Target = Target{Kind: AfterApply, Reference: v.Gap.Reference}
	}
}

// url gives a host the scheme that the provider would.
func (w *wiring) url(server string) string {
	if strings.Contains(server, "://") {
		return server
	}
	if authority, _ := w.effective(ca); authority.IsEmpty() && w.given(certificate).IsEmpty() && w.given("insecure").Text() != "true" {
		return "http://" + server
	}
	return "https://" + server
}

// aimThroughFile returns the part of the environment that decides, if one does.
func (w *wiring) aimThroughFile() string {
	f := w.file
	_, byContext := w.effective(configContext)
	_, byCluster := w.effective("config_context_cluster")
	switch {
	case f.writer != nil && (f.cluster == nil || !f.unknown.IsKnown()):
		w.Target = Target{Kind: AfterApply, Reference: f.writer.Address}
		if f.writer.IsCluster() {
			w.cluster = w.root.refTo(f.writer)
		}
		return ""
	case !f.unknown.IsKnown():
		w.unknown(f.unknown)
		return ""
	case f.missing != "":
		w.Target = Target{Kind: Unconfigured, Server: Fallback, Reference: f.missing, Reason: "cannot be read"}
		return f.variable
	case f.cluster == nil && f.isPinned:
		w.Target = Target{Kind: Unknown, Reference: "the context " + shown(w.given(configContext)), Reason: "is not in " + f.names[0], IsLost: true}
		return ""
	case f.cluster != nil:
		w.Target, w.cluster = Target{Kind: Cluster, Server: f.cluster.Server}, w.root.at(f.cluster.Server, f.cluster.CertificateAuthorityData)
	}
	if !f.isPinned && f.writer == nil {
		return cmp.Or(byCluster, byContext, "the current context of "+f.names[0])
	}
	return cmp.Or(byCluster, f.variable)
}
