package snippet

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/wrapper"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// loginKind is how a context logs in.
type loginKind int

const (
	anonymously loginKind = iota
	byCertificate
	byToken
	byPassword
	byPlugin
	byCommand
)

// loginKind follows client-go, where static credentials switch a command off.
func (w *wiring) loginKind() loginKind {
	u := w.User
	switch {
	case len(u.ClientCertificateData) > 0 || u.ClientCertificate != "":
		return byCertificate
	case u.Token != "" || u.TokenFile != "":
		return byToken
	case u.Username != "" || u.Password != "":
		return byPassword
	case u.AuthProvider != nil:
		return byPlugin
	case u.Exec != nil:
		return byCommand
	default:
		return anonymously
	}
}

func (w *wiring) wireLogin(v values) error {
	kind := w.loginKind()
	switch {
	case kind == anonymously:
	case kind == byCommand && w.options.Token:
		if err := w.checkTokenIsSameUser(); err != nil {
			return err
		}
		w.set("token", w.fetchToken(v))
	case kind == byCommand:
		return w.wireCommand(v)
	case kind == byPlugin:
		return errors.New("it logs in through an auth-provider, which a provider block cannot")
	case kind == byCertificate && v.certificate != "":
		w.setDecoded("client_certificate", v.certificate)
		w.setDecoded("client_key", v.key)
	case kind == byToken && v.token != "":
		w.set("token", v.token)
	case kind == byPassword && v.password != "":
		w.set("username", v.username)
		w.set("password", v.password)
	default:
		return errors.New("its credentials are secrets, which this style would have to print")
	}
	return nil
}

// wireCommand copies the context's own command, which is the surest way to be
// the same user.
func (w *wiring) wireCommand(v values) error {
	const v1, v1beta1 = "client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1"
	exec := w.User.Exec
	login, known := platform.Recognise(exec)
	if err := w.checkPrintable(login, known); err != nil {
		return err
	}
	version := exec.APIVersion
	switch {
	case known && version != v1:
		version = v1beta1
	case version != v1 && version != v1beta1:
		return fmt.Errorf("its login speaks %.60q, which no provider does", version)
	case exec.ProvideClusterInfo && !known:
		return errors.New("its login program needs the cluster's details, which a provider block cannot pass")
	}

	body := []item{argument("api_version", quote(version)), argument("command", quote(exec.Command))}
	if len(exec.Args) > 0 {
		body = append(body, argument("args", list(arguments(exec.Args, login, v))))
	}
	if len(exec.Env) > 0 {
		var pairs []expr
		for _, variable := range exec.Env {
			pairs = append(pairs, quote(variable.Name)+" = "+w.envValue(variable))
		}
		body = append(body, argument("env", "{ "+join(pairs, ", ")+" }"))
	}
	w.settings = append(w.settings, block("exec", nil, body...))
	return nil
}

// checkPrintable refuses a login command if the part of it that would be printed may hold a secret.
func (w *wiring) checkPrintable(login platform.Recognised, known bool) error {
	printed := w.User.Exec.DeepCopy()
	if w.HasPublicWrapper {
		printed = wrapper.Unwrap(printed, login.Wrapper)
	}
	printed.Env = slices.DeleteFunc(printed.Env, func(v api.ExecEnvVar) bool { return slices.Contains(w.SecretEnv, v.Name) })
	hasUnknownWrapper := len(login.Wrapper) > 0 && !w.HasPublicWrapper
	return checkForSecrets(printed, known && !hasUnknownWrapper)
}

// envValue returns the value of one of the login's variables or, if that may be a secret, an input variable for it.
func (w *wiring) envValue(v api.ExecEnvVar) expr {
	if v.Value == "" || !slices.Contains(w.SecretEnv, v.Name) {
		return quote(v.Value)
	}
	return w.declare(variable{name: "env_" + v.Name, secret: true, description: "The value of " + v.Name + " for the login command."})
}

// arguments quotes a command's arguments, but takes the cluster's ID, or on EKS its
// name and region, from where the host comes from, so that they cannot disagree.
func arguments(args []string, login platform.Recognised, v values) []expr {
	var quoted []expr
	for i := 0; i < len(args); i++ {
		if v.id != "" && args[i] == login.Access.Handle {
			quoted = append(quoted, v.id)
			continue
		}
		flag, _, joined := strings.Cut(args[i], "=")
		var replacement expr
		switch {
		case login.Platform != cluster.EKS:
		case i < len(login.Wrapper):
			// A wrapper's flags are its own, whatever they are called.
		case flag == "--region":
			replacement = v.region
		case slices.Contains([]string{"--cluster-name", "--cluster-id", "-i"}, flag) && login.Name != "":
			replacement = v.name
		}
		if replacement == "" {
			quoted = append(quoted, quote(args[i]))
			continue
		}
		quoted = append(quoted, quote(flag), replacement)
		if !joined {
			i++
		}
	}
	return quoted
}
