package snippet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// variable is an input of the stack that uses a cluster, and an output of the
// stack that owns it. The names are ones that sync reads back.
type variable struct {
	name, description string
	comment           []string
	secret            bool
	// part selects the variable's place among a connection's values.
	part func(*values) *expr
}

func (w *wiring) fullName(v variable) string {
	if w.aliased {
		return w.name + "_cluster_" + v.name
	}
	return "cluster_" + v.name
}

// variables returns those that the context's settings need.
func (w *wiring) variables() []variable {
	all := []variable{{name: "endpoint", description: "The URL of the API server.", part: func(v *values) *expr { return &v.host }}}
	add := func(name, description string, secret bool, part func(*values) *expr) {
		all = append(all, variable{name: name, description: description, secret: secret, part: part})
	}
	if len(w.Cluster.CertificateAuthorityData) > 0 {
		add("ca_certificate", "The cluster's CA, in base64.", false, func(v *values) *expr { return &v.ca })
	}
	switch login, _ := platform.Recognise(w.User.Exec); w.loginKind() {
	case byCommand:
		if login.Platform == cluster.EKS && login.Name != "" {
			add("name", "The EKS cluster's name.", false, func(v *values) *expr { return &v.name })
		}
		if login.Platform == cluster.EKS && slices.ContainsFunc(w.User.Exec.Args[len(login.Wrapper):], func(arg string) bool { return strings.HasPrefix(arg, "--region") }) {
			add("region", "The EKS cluster's region.", false, func(v *values) *expr { return &v.region })
		}
		if login.Access.Handle != "" && slices.Contains(w.User.Exec.Args, login.Access.Handle) {
			add("id", "What the login program calls the cluster.", false, func(v *values) *expr { return &v.id })
		}
	case byCertificate:
		add("client_certificate", "The client's certificate, in base64.", true, func(v *values) *expr { return &v.certificate })
		add("client_key", "The client's key, in base64.", true, func(v *values) *expr { return &v.key })
	case byToken:
		add("token", "A bearer token.", true, func(v *values) *expr { return &v.token })
	case byPassword:
		add("username", "The user's name.", true, func(v *values) *expr { return &v.username })
		add("password", "The user's password.", true, func(v *values) *expr { return &v.password })
	case anonymously, byPlugin:
	}
	return all
}

// declare adds a variable block, and returns the reference to it.
func (w *wiring) declare(v variable) expr {
	body := []item{argument("description", quote(cmp.Or(v.description, "A bearer token."))), argument("type", "string")}
	if v.secret {
		body = append(body, argument("sensitive", "true"))
		w.secrets = append(w.secrets, w.fullName(v))
	}
	w.support = append(w.support, block("variable", []string{w.fullName(v)}, body...).commented(v.comment...))
	return expr("var." + w.fullName(v))
}

func (w *wiring) variableValues() values {
	var references values
	for _, v := range w.variables() {
		*v.part(&references) = w.declare(v)
	}
	return references
}

// Values returns a tfvars file for the [Variables] style. Secrets are left out.
// Errors are as for [Blocks].
func Values(targets []Target, o Options) ([]byte, error) {
	var d document
	o.Style = Variables
	return d.each(targets, o, func(w *wiring) error {
		if err := w.connect(); err != nil {
			return err
		}
		literals := w.staticValues()
		login, _ := platform.Recognise(w.User.Exec)
		literals.name = quote(login.Name)
		literals.id = quote(login.Access.Handle)
		literals.region = quote(login.Region)
		for _, v := range w.variables() {
			if !v.secret {
				d.add(argument(w.fullName(v), *v.part(&literals)))
			}
		}
		if len(w.secrets) > 0 {
			d.add(item{}.commented("Secrets are never printed. Set these in the environment:", "  TF_VAR_"+strings.Join(w.secrets, ", TF_VAR_")))
		}
		return nil
	})
}

// Outputs returns the output blocks with which the stack that owns a cluster
// supplies the [Variables] style. Errors are as for [Blocks].
func Outputs(targets []Target, o Options) ([]byte, error) {
	var d document
	o.Style = Variables
	return d.each(targets, o, func(w *wiring) error {
		if err := w.connect(); err != nil {
			return err
		}
		w.support = nil
		owned, err := w.ownerValues()
		var outputs []item
		for _, v := range w.variables() {
			value := *v.part(&owned)
			if err == nil && value == "" {
				err = fmt.Errorf("its %s is not an attribute of the cluster", v.name)
			}
			body := []item{argument("description", quote(v.description)), argument("value", value)}
			// azurerm marks the host and CA as sensitive too.
			if v.secret || w.Platform == cluster.AKS {
				body = append(body, argument("sensitive", "true"))
			}
			outputs = append(outputs, block("output", []string{w.fullName(v)}, body...))
		}
		if err != nil {
			return problem.New("no outputs can be written for context %q: %w", w.Context, err).Try("use --tfvars for the values themselves")
		}
		d.add(slices.Concat(w.support, outputs)...)
		return nil
	})
}

// ownerValues reads the cluster's resource if the root can refer to it, and
// else a data source. No provider reads that, so it may wait for the module.
func (w *wiring) ownerValues() (values, error) {
	a, _ := parseAddress(w.OwnerAddress) // an unknown one is of no known type
	v, err := w.attributes(a.resourceType, a.reference)
	if err != nil || a.module != "" {
		source, err := w.dataSource()
		if err != nil {
			return values{}, err
		}
		if owner := cmp.Or(a.module, a.reference); owner != "" {
			source.body = append(source.body, argument("depends_on", list([]expr{owner})))
		}
		a.reference = w.read(source)
		v, err = w.attributes(source.labels[0], a.reference)
		if err != nil {
			return values{}, err
		}
	}
	v.name = a.reference + ".name"
	v.region = `split(":", ` + a.reference + ".arn)[3]"
	return v, nil
}
