package upkeep

import (
	"bytes"
	"net/url"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd/api"
)

// holdsSecret reports whether a key, a token or a password is written in the cluster or the user.
// It errs towards yes.
func (c content) holdsSecret() bool {
	return c.cluster != nil && clusterHoldsSecret(c.cluster) || c.user != nil && userHoldsSecret(c.user)
}

func clusterHoldsSecret(c *api.Cluster) bool {
	return urlHoldsSecret(c.Server) || urlHoldsSecret(c.ProxyURL) || hasPrivateKey(c.CertificateAuthorityData)
}

func userHoldsSecret(u *api.AuthInfo) bool {
	if u.Token != "" || u.Password != "" || len(u.ClientKeyData) > 0 || hasPrivateKey(u.ClientCertificateData) {
		return true
	}
	if u.AuthProvider != nil {
		for name, value := range u.AuthProvider.Config {
			if isSecretSetting(name, value) {
				return true
			}
		}
	}
	return u.Exec != nil && commandHoldsSecret(u.Exec)
}

func commandHoldsSecret(exec *api.ExecConfig) bool {
	for _, variable := range exec.Env {
		if isSecretSetting(variable.Name, variable.Value) {
			return true
		}
	}
	for i, arg := range exec.Args {
		name, value, hasValue := strings.Cut(arg, "=")
		if !hasValue && strings.HasPrefix(arg, "-") && i+1 < len(exec.Args) {
			value = exec.Args[i+1]
		}
		if isSecretSetting(name, value) || urlHoldsSecret(arg) {
			return true
		}
	}
	return false
}

// isSecretSetting goes by the name of a flag, a variable or a key, and by a password in a URL.
func isSecretSetting(name, value string) bool {
	name = strings.ToLower(name)
	// The old gcp provider has these two, which only say where to find something in gcloud's output.
	if value == "" || name == "token-key" || name == "expiry-key" {
		return false
	}
	endsWith := func(word string) bool { return strings.HasSuffix(name, word) }
	contains := func(word string) bool { return strings.Contains(name, word) }
	return slices.ContainsFunc([]string{"token", "key", "pass", "credentials"}, endsWith) ||
		slices.ContainsFunc([]string{"secret", "passw", "passphrase"}, contains) ||
		urlHoldsSecret(value)
}

func urlHoldsSecret(text string) bool {
	address, err := url.Parse(text)
	return err == nil && address.Host != "" && (address.User != nil || address.RawQuery != "")
}

func hasPrivateKey(pem []byte) bool { return bytes.Contains(pem, []byte("PRIVATE KEY")) }
