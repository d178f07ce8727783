package wiring

import (
	"cmp"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

// Connection is how a provider reaches its cluster and logs in. It holds secrets.
//
// Its parts may come from a checkout. The login program is safe to run, but the
// caller must check that the server and the proxy are the user's own.
type Connection struct {
	Cluster *api.Cluster
	User    *api.AuthInfo
	// HasStoredLogin is set if a credential is as the state has it, which a plan may renew.
	HasStoredLogin bool
	// StandsInForToken is set if the login program is tfctx itself, in place of a data source's token.
	StandsInForToken bool
}

// Connection merges the provider's settings as the provider does: one by one, with
// the block over the environment, and both over the kubeconfig. The error says why
// the result cannot be known or may not be tried, unless it is an [ErrCannotStart].
func (p *Provider) Connection() (Connection, error) {
	c, err := p.kubeconfigEntries()
	if err != nil {
		return Connection{}, err
	}

	given := map[Setting]string{}
	for _, setting := range []Setting{Host, CA, TLSServerName, Insecure, ProxyURL, Token, ClientCertificate, ClientKey, Username, Password} {
		v := p.Effective(setting)
		if isShortLived(v) && setting == Token {
			continue
		}
		if isShortLived(v) {
			return Connection{}, fmt.Errorf("its %s is made anew for each plan", p.Spec.Name(setting))
		}
		if !v.IsKnown() {
			return Connection{}, fmt.Errorf("its %s is not known: %s", p.Spec.Name(setting), v.Gap)
		}
		// The name is sent in the clear, and is quoted when the certificate lacks it.
		if setting == TLSServerName && v.IsSecret() {
			return Connection{}, fmt.Errorf("its %s is sensitive", p.Spec.Name(setting))
		}
		given[setting] = v.Text()
		isCredential := setting == Token || setting == ClientCertificate || setting == Password
		c.HasStoredLogin = c.HasStoredLogin || isCredential && slices.ContainsFunc(v.Origins, isStored)
	}
	p.overrideCluster(c.Cluster, given)
	overrideUser(c.User, given)

	if token := p.Effective(Token); isShortLived(token) {
		return p.withFreshToken(c, token)
	}
	c.User.Exec, err = p.loginProgram(c.User, p.Wiring.contexts.ServerBehind(c.Cluster, c.Cluster.CertificateAuthorityData))
	return c, err
}

// withFreshToken has the built-in login stand in for a short-lived token.
func (p *Provider) withFreshToken(c Connection, token tfeval.Value) (Connection, error) {
	// The provider's token beats the kubeconfig's, but any other credential would switch the login off.
	c.User.Token = ""
	if hasStaticLogin(c.User) || c.User.AuthProvider != nil {
		return Connection{}, errTokenNotMade
	}
	command, err := p.tokenCommand(token)
	if err != nil {
		return Connection{}, err
	}
	c.User.Exec = command
	c.StandsInForToken = true
	return c, nil
}

// hasStaticLogin reports whether a user has credentials that switch a login program off.
func hasStaticLogin(user *api.AuthInfo) bool {
	return user.Token+user.TokenFile+user.Username+user.ClientCertificate != "" || len(user.ClientCertificateData) > 0
}

func isStored(origin tfeval.Origin) bool {
	isRead, _ := origin.IsUpstreamRead()
	return !isRead
}

func (p *Provider) overrideCluster(entry *api.Cluster, given map[Setting]string) {
	if given[Host] != "" {
		entry.Server = p.withScheme(given[Host])
		entry.TLSServerName = ""
	}
	skipsCheck, _ := strconv.ParseBool(given[Insecure])
	// Either of these two replaces all that the kubeconfig says of whom to trust.
	if skipsCheck || given[CA] != "" {
		entry.InsecureSkipTLSVerify = skipsCheck
		entry.CertificateAuthorityData = []byte(given[CA])
		entry.CertificateAuthority = ""
	}
	entry.TLSServerName = cmp.Or(given[TLSServerName], entry.TLSServerName)
	// The providers take their own proxy for a default, which the kubeconfig's beats.
	entry.ProxyURL = cmp.Or(entry.ProxyURL, given[ProxyURL])
}

func overrideUser(entry *api.AuthInfo, given map[Setting]string) {
	entry.Token = cmp.Or(given[Token], entry.Token)
	entry.Username = cmp.Or(given[Username], entry.Username)
	entry.Password = cmp.Or(given[Password], entry.Password)
	if given[ClientCertificate] != "" {
		entry.ClientCertificateData = []byte(given[ClientCertificate])
	}
	if given[ClientKey] != "" {
		entry.ClientKeyData = []byte(given[ClientKey])
	}
}

// loginProgram returns the program that logs in, or nil. It is the user's own, or
// else is rebuilt from one of our templates: a checkout's command is never run.
func (p *Provider) loginProgram(user *api.AuthInfo, server string) (*api.ExecConfig, error) {
	command := user.Exec
	block := p.Given(Exec)
	if !block.IsEmpty() {
		command = p.loginCommand()
		command.APIVersion = block.Get("api_version").Text()
	}
	if command == nil || hasStaticLogin(user) {
		return nil, nil //nolint:nilnil // Many logins need no program.
	}
	if block.IsEmpty() && p.Wiring.isUsersOwn(user) {
		return command, nil
	}
	if !block.Get("args").IsKnown() || !block.Get("env").IsKnown() || command.APIVersion == "" {
		return nil, errUnknownCommand
	}
	if own := p.Wiring.ownCommandLike(command, server); own != nil {
		return own, nil
	}
	return rebuildLogin(command, server)
}

// ownCommandLike returns the login of one of the user's contexts at a server, if a
// given command is a copy of it, as hcl prints. Otherwise it returns nil.
func (w *Wiring) ownCommandLike(given *api.ExecConfig, server string) *api.ExecConfig {
	// In a provider's block, a relative path means a file of the checkout.
	if filepath.Base(given.Command) != given.Command && !filepath.IsAbs(given.Command) {
		return nil
	}
	for _, known := range w.contexts.AtServer(server) {
		if known.User == nil || !IsSameCommand(given, known.User.Exec) {
			continue
		}
		own := known.User.Exec.DeepCopy()
		own.APIVersion = given.APIVersion
		own.InteractiveMode = cmp.Or(own.InteractiveMode, api.IfAvailableExecInteractiveMode)
		// A provider's block cannot pass the cluster's details.
		own.ProvideClusterInfo = false
		return own
	}
	return nil
}

// isUsersOwn reports whether a user entry's login program is one that the user's own kubeconfig has.
func (w *Wiring) isUsersOwn(user *api.AuthInfo) bool {
	reader := w.Stack.Environment().Files
	for _, own := range w.contexts.Config.AuthInfos {
		// A relative path in the command starts beside the file.
		if reflect.DeepEqual(own.Exec, user.Exec) && reader.RealPath(own.LocationOfOrigin) == reader.RealPath(user.LocationOfOrigin) {
			return true
		}
	}
	return false
}
