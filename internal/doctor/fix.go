package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
	"github.com/tfctx/kubectl-tfctx/pkg/snippet"
)

// code returns a copy of the provider's block, and its part that has the settings.
func (w *wiring) code() (whole, settings *code) {
	whole = &code{head: "provider " + quote(w.Name)}
	if w.Block != nil {
		whole = copyBlock(w.Block)
	}
	if settings = whole; w.Type == helm {
		if settings = whole.find(kubernetes); settings == nil {
			settings = &code{name: kubernetes, isObject: !w.root.versions.Below(helm, 3)}
			whole.body = append(whole.body, settings)
		}
	} else if login := whole.find(exec); login != nil {
		login.restyle(false)
	}
	return whole, settings
}

// place returns that of a setting, if the block has it written out.
func (w *wiring) place(path ...string) hcl.Range {
	_, c := w.code()
	for _, name := range path {
		c = c.find(name)
	}
	return cmp.Or(c, &code{}).at
}

// edit returns the provider's block after a change to its settings. If those
// are not written out, or change gives up, it returns a new block.
func (w *wiring) edit(change func(settings *code) bool) string {
	if whole, settings := w.code(); settings.isPlain() && change(settings) {
		return whole.String()
	}
	return w.rewire(w.cluster)
}

// rewire returns the provider's block with all its settings for a cluster, or from variables.
func (w *wiring) rewire(c ref) string {
	if w.Block.Has("for_each") {
		return "" // no one block is right for all its instances
	}
	if w.Module.Parent != nil {
		c.resource = nil // the references are the root's
	}
	fresh := w.root.blocks(c, w.Alias, w.Type)
	// What the block has beside the connection stays.
	whole, _ := w.code()
	whole.remove("alias", kubernetes, host, ca, token, certificate, "client_key", "username", "password", "insecure", exec,
		configPath, configPaths, configContext, "config_context_cluster", "config_context_auth_info", loadFile)
	fresh = strings.Replace(fresh, "provider "+quote(w.Type), "provider "+quote(w.Name), 1)
	if len(whole.body) == 0 {
		return fresh
	}
	_, rest, _ := strings.Cut(whole.String(), "\n")
	return string(hclwrite.Format([]byte(strings.TrimSuffix(fresh, "}\n") + "\n" + rest)))
}

// blocks returns new ones for a cluster. They read its resource or a module's
// outputs; failing that its literal host; failing that variables.
func (r *Root) blocks(c ref, alias string, types ...string) string {
	t, sources := r.snippetTarget(c, r.eval.Module)
	o := snippet.Options{Style: snippet.Variables, Alias: alias, Helm2: r.versions.Below(helm, 3), Required: snippet.HasKubectl}
	for _, name := range types {
		o.Providers = append(o.Providers, snippet.Provider(name))
	}
	var ok bool
	if c.resource != nil && c.resource.WaitsFor() == "" {
		// An EKS login takes the name, as a reference or as a literal.
		if t.References, ok = c.resource.References(""); ok && (c.Platform != cluster.EKS || t.References.Name+c.Name != "") {
			o.Style = snippet.Resource
		}
	} else if c.resource == nil && c.address+c.context != "" && len(c.ca) > 0 {
		o.Style, t.Cluster = snippet.Static, &api.Cluster{Server: c.servers[0], CertificateAuthorityData: c.ca}
	}
	text, err := snippet.Blocks([]snippet.Target{t}, o)
	if err != nil {
		o.Style = snippet.Variables
		text, _ = snippet.Blocks([]snippet.Target{t}, o) // which can serve any target of ours
	}
	paragraphs := slices.DeleteFunc(strings.SplitAfter(string(hclwrite.Format([]byte(sources.Replace(string(text))))), "\n\n"), func(paragraph string) bool {
		name, isVariable := strings.CutPrefix(paragraph, `variable "`)
		name, _, _ = strings.Cut(name, `"`)
		return isVariable && r.eval.Code.Declares("var."+name)
	})
	return strings.Join(paragraphs, "")
}

const unknownName = "unknown"

// snippetTarget makes up the context that sync would write for a cluster. Its
// login has stand-ins, which the replacer turns into the aws provider's own
// expressions, so that the code does not keep today's values of its variables.
func (r *Root) snippetTarget(c ref, in *tfeval.Module) (snippet.Target, *strings.Replacer) {
	t := snippet.Target{
		Cluster: &api.Cluster{Server: "https://unknown", CertificateAuthorityData: []byte(unknownName)}, User: &api.AuthInfo{Token: unknownName}, Identity: c.Identity,
	}
	const anyRegion = "zz-any-1"
	s := cluster.Sighting{Identity: c.Identity, Access: cluster.Access{Entra: c.isEntra}}
	s.Name, s.Region = cmp.Or(s.Name, unknownName), cmp.Or(s.Region, anyRegion)
	var o platform.Options
	var pairs []string
	if c.resource != nil && c.Platform == cluster.EKS && c.resource.Provider() != nil {
		aws := c.resource.Provider()
		profile, role := aws.AWSLogin()
		standIn := func(into *string, word string, v tfeval.Value, path ...string) {
			if v.IsSet() && (v.IsKnown() || aws.Module == in) {
				*into, pairs = word, append(pairs, quote(word), sourceIn(in, aws, v, path...))
			}
		}
		standIn(&o.AWSProfile, "any-profile", profile, "profile")
		standIn(&o.AWSRoleARN, "arn:aws:iam::000000000000:role/any", role, "assume_role", "role_arn")
		if !c.resource.Block.Has("region") {
			standIn(&s.Region, "zz-own-1", aws.Config.Get("region"), "region")
		}
	}
	if user, err := platform.Login(s, o); err == nil {
		if t.User, t.Name = user, s.Name; c.Platform == cluster.EKS && s.Region == anyRegion {
			user.Exec.Args = user.Exec.Args[2:]
		}
	} else if c.Platform == cluster.AKS || c.resource != nil && c.resource.Shape().Certificate != "" {
		t.User = &api.AuthInfo{ClientCertificateData: []byte(unknownName)}
	}
	return t, strings.NewReplacer(pairs...)
}

// passing returns a module's call with more in its providers map, which is by type.
func passing(m *tfeval.Module, providers map[string]string) string {
	var pairs []string
	for _, pair := range tfconfig.Pairs(m.Call.Arguments["providers"].Expr) {
		if key := strings.Join(tfconfig.Words(pair.KeyExpr), "."); providers[m.Code.TypeOf(key)] == "" {
			pairs = append(pairs, key+" = "+strings.Join(tfconfig.Words(pair.ValueExpr), "."))
		}
	}
	for providerType, address := range providers {
		pairs = append(pairs, m.Code.NameOf(providerType)+" = "+address)
	}
	slices.Sort(pairs)
	return amend(m.Call, "providers = {\n"+strings.Join(pairs, "\n")+"\n}")
}

// amend returns a block that keeps its other arguments.
func amend(b *tfconfig.Block, argument string) string {
	return string(hclwrite.Format(fmt.Appendf(nil, "%s {\n# ...\n%s\n}\n", copyBlock(b).head, argument)))
}

// localName returns how a provider is referred to in its own module.
func (w *wiring) localName() string { return strings.TrimSuffix(w.Name+"."+w.Alias, ".") }

// newAlias returns one for a module's provider that the root does not have yet.
func (r *Root) newAlias(m *tfeval.Module, providerType string) string {
	alias := m.Call.Labels[0]
	for slices.ContainsFunc(r.wirings, func(w *wiring) bool { return w.Module.Parent == nil && w.Type == providerType && w.Alias == alias }) {
		alias += "_cluster"
	}
	return alias
}

// supply returns the code that gives a call in the root a provider for a
// cluster: one that is there, or else a new one.
func (r *Root) supply(m *tfeval.Module, c ref, providerType string) string {
	for _, w := range r.wirings {
		if w.Module == m.Parent && w.Type == providerType && w.cluster.is(c) {
			return passing(m, map[string]string{providerType: w.localName()})
		}
	}
	alias := r.newAlias(m, providerType)
	return r.blocks(c, alias, providerType) + "\n" + passing(m, map[string]string{providerType: providerType + "." + alias})
}

func addresses(resources []*tfeval.Resource) []string {
	all := make([]string, len(resources))
	for i, r := range resources {
		all[i] = r.Address
	}
	return all
}
