package wiring

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

// inlineKubeconfig is a whole kubeconfig that a provider's block has as a text. No part of it may be printed.
type inlineKubeconfig struct {
	text tfeval.Value
	// server stands for the provider's host. It has a cluster as its origin only if that is sure.
	server tfeval.Value
	// cluster and user are the entries in effect. Either may be nil.
	cluster *api.Cluster
	user    *api.AuthInfo
}

// host returns the provider's server, unless a kubeconfig file is to give that.
func (p *Provider) host() tfeval.Value {
	if p.inline != nil {
		return p.inline.server
	}
	return p.Effective(Host)
}

// hostChooser returns the variable that decides [Provider.host], or "".
func (p *Provider) hostChooser() string {
	if p.inline != nil && p.inline.cluster != nil {
		return p.VariableFor(KubeconfigContext)
	}
	return p.VariableFor(Host)
}

// caOfHost returns the CA that goes with [Provider.host], if its text is known.
func (p *Provider) caOfHost() []byte {
	if p.inline != nil && p.inline.cluster != nil {
		return p.inline.cluster.CertificateAuthorityData
	}
	return p.GivenCA()
}

// readInlineKubeconfig returns nil if the block has none.
func (p *Provider) readInlineKubeconfig() *inlineKubeconfig {
	text := p.Given(KubeconfigText)
	if text.IsEmpty() {
		return nil
	}
	k := &inlineKubeconfig{text: text}
	name := p.Spec.Name(KubeconfigText)
	contextName := p.Effective(KubeconfigContext)
	switch {
	case !text.IsKnown():
		k.server = text
		if !p.isKubeconfigOfOneCluster(text) {
			k.server.Trace = tfeval.Trace{}
		}
	case slices.ContainsFunc(text.Origins, isCopyOfFile):
		k.server = tfeval.Unknown(name, "is the state's copy of a file, which may have changed since")
	case !contextName.IsKnown():
		k.server = tfeval.Unknown(contextName.Gap.Reference, contextName.Gap.Reason)
	default:
		k.chooseEntries(contextName.Text())
		k.server = p.serverOfEntry(k)
	}
	return k
}

func isCopyOfFile(origin tfeval.Origin) bool {
	return origin.IsDataSource() && strings.HasPrefix(origin.Type(), "local_")
}

// chooseEntries finds those of a context or, if the name is empty, of the current one.
func (k *inlineKubeconfig) chooseEntries(contextName string) {
	config, err := clientcmd.Load([]byte(k.text.Text()))
	if err != nil {
		// The error may quote the text.
		return
	}
	chosen := config.Contexts[cmp.Or(contextName, config.CurrentContext)]
	if chosen != nil {
		k.cluster = config.Clusters[chosen.Cluster]
		k.user = config.AuthInfos[chosen.AuthInfo]
	}
}

func (p *Provider) serverOfEntry(k *inlineKubeconfig) tfeval.Value {
	if k.cluster == nil || k.cluster.Server == "" {
		return tfeval.Unknown(p.Spec.Name(KubeconfigText), "is no kubeconfig, or has no server for the context in effect")
	}
	server := tfeval.Text(k.cluster.Server).With(tfeval.Trace{Sensitive: true})
	// A cluster may have gone into the text without being the one in effect.
	if p.Wiring.ClusterBehind(k.text).HasServer(k.cluster.Server) {
		return server.With(k.text.Trace)
	}
	return server
}

// entries returns copies of the entries in effect. The text may come from anyone, so it may name no file and no plugin.
func (k *inlineKubeconfig) entries() (Connection, error) {
	if k.cluster == nil {
		return Connection{}, errors.New("its kubeconfig is not known")
	}
	if isShortLived(k.text) {
		return Connection{}, errTokenNotMade
	}
	user := cmp.Or(k.user, api.NewAuthInfo())
	namesFile := k.cluster.CertificateAuthority+user.ClientCertificate+user.ClientKey+user.TokenFile != ""
	// A server name would be sent in the clear, and quoted when the certificate lacks it.
	if namesFile || user.AuthProvider != nil || k.cluster.TLSServerName != "" {
		return Connection{}, errors.New("the text of its kubeconfig names a file, a plugin or a TLS server name")
	}
	return Connection{
		Cluster:        k.cluster.DeepCopy(),
		User:           user.DeepCopy(),
		HasStoredLogin: hasStaticLogin(user) && slices.ContainsFunc(k.text.Origins, isStored),
	}, nil
}
