package snippet

import (
	"cmp"
	"encoding/base64"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// wiring is one target on its way to becoming code.
type wiring struct {
	Target

	options Options
	// name is the alias, if aliased, and the stem of other blocks' names.
	name    string
	aliased bool

	style Style
	// settings go in each provider, and support has the blocks that they read.
	settings, support []item
	// secrets names the sensitive variables among those.
	secrets []string
}

// values are where the parts of a connection come from. Certificates and keys
// are in base64. A part that a style cannot supply is empty.
type values struct {
	host, ca expr
	// name and region, if set, replace the literal ones in an EKS login.
	name, region expr
	// id, if set, replaces the cluster's ID in a vendor's login.
	id expr

	certificate, key, token, username, password expr
}

// connect wires the chosen style or else the default one. If it cannot, its
// error names the styles that could.
func (w *wiring) connect() error {
	candidates := []Style{w.options.Style}
	switch {
	case w.options.Style != "":
	case w.options.Token && w.loginKind() == byCommand:
		candidates = []Style{Static}
	case w.Platform == cluster.AKS && w.loginKind() != byCommand && w.Cluster.TLSServerName == "": // else it goes through a tunnel
		candidates = []Style{Data, Context}
	default:
		candidates = []Style{Static, Context}
	}
	var err error
	for _, style := range candidates {
		err = w.try(style)
		if err == nil {
			return nil
		}
	}
	return w.refuse(candidates[len(candidates)-1], err)
}

func (w *wiring) refuse(style Style, cause error) error {
	able := slices.DeleteFunc(Styles(), func(s Style) bool { return w.try(s) != nil })
	err := problem.New("the %s style cannot serve context %q: %w", style, w.Context, cause)
	if len(able) == 0 {
		return err.Try("no other style can either, with these options")
	}
	return err.Try("use --style " + problem.Choices(able))
}

func (w *wiring) try(style Style) error {
	w.style = style
	w.settings = nil
	w.support = nil
	w.secrets = nil
	if err := w.checkFlux(); err != nil {
		return err
	}
	if style == Context {
		return w.wireContext()
	}
	if err := w.checkInline(); err != nil {
		return err
	}
	var v values
	var err error
	switch style {
	case Data:
		v, err = w.dataValues()
	case Resource:
		v, err = w.resourceValues()
	case Variables:
		v = w.variableValues()
	default:
		v = w.staticValues()
	}
	if err != nil {
		return err
	}

	if w.Via != "" && style != Variables {
		v.host = quote(w.Via)
	}
	w.set("host", v.host)
	w.setDecoded("cluster_ca_certificate", v.ca)
	w.setText("tls_server_name", w.Cluster.TLSServerName)
	w.setText("proxy_url", w.Cluster.ProxyURL)
	return w.wireLogin(v)
}

func (w *wiring) set(name string, value expr) {
	if value != "" {
		w.settings = append(w.settings, argument(name, value))
	}
}

func (w *wiring) setText(name, text string) {
	if text != "" {
		w.set(name, quote(text))
	}
}

func (w *wiring) setDecoded(name string, encoded expr) {
	if inner, ok := strings.CutPrefix(string(encoded), "base64encode("); ok && strings.IndexAny(inner, "()") == len(inner)-1 {
		w.set(name, expr(strings.TrimSuffix(inner, ")")))
	} else if encoded != "" {
		w.set(name, call("base64decode", encoded))
	}
}

// wireContext never sets a host: the providers would merge it with the file's
// settings field by field, and send one cluster's credentials to another.
func (w *wiring) wireContext() error {
	switch {
	case w.options.Token && w.loginKind() == byCommand:
		return errors.New("it has no token form")
	case len(w.Files) == 0:
		return errors.New("its kubeconfig is not a file")
	case len(w.Files) == 1:
		w.setText("config_path", w.Files[0])
	default:
		var paths []expr
		for _, path := range w.Files {
			paths = append(paths, quote(path))
		}
		w.set("config_paths", list(paths))
	}
	w.setText("config_context", w.Context)
	return nil
}

// checkInline refuses what only a kubeconfig can say, or can say safely.
func (w *wiring) checkInline() error {
	u := w.User
	switch {
	case w.Cluster.InsecureSkipTLSVerify:
		return errors.New("it skips TLS verification, which is never written into code")
	case hasUserInfo(w.Cluster.Server) || hasUserInfo(w.Cluster.ProxyURL):
		return errors.New("its server or proxy URL holds credentials")
	case u.Impersonate != "" || u.ImpersonateUID != "" || len(u.ImpersonateGroups)+len(u.ImpersonateUserExtra) > 0:
		return errors.New("it impersonates another user, which a provider block cannot")
	default:
		return nil
	}
}

func hasUserInfo(address string) bool {
	u, err := url.Parse(address)
	return err != nil || u.User != nil || u.RawQuery != "" || u.Host == "" && strings.Contains(address, "@")
}

// staticValues are the context's own, less its secrets.
func (w *wiring) staticValues() values {
	v := values{host: quote(cmp.Or(w.Via, w.Cluster.Server))}
	if ca := w.Cluster.CertificateAuthorityData; len(ca) > 0 {
		v.ca = quote(base64.StdEncoding.EncodeToString(ca))
	}
	return v
}
