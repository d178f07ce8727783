package contexts

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/wrapper"
)

// IsAnonymous reports whether the context has no way to log in.
func (c *Context) IsAnonymous() bool { return c.LoginSummary() == "" }

// LoginSummary says in a few words, which hold no secret, how the context logs in and as
// whom. As in kubectl, a static credential beats a program. It is "" if there is no login.
func (c *Context) LoginSummary() string {
	u := c.User
	switch {
	case u == nil:
		return ""
	case u.ClientCertificate != "" || len(u.ClientCertificateData) > 0:
		return "certificate"
	case u.Token != "" || u.TokenFile != "":
		return "token"
	case u.Username != "":
		return "password"
	case u.AuthProvider != nil:
		return u.AuthProvider.Name
	case u.Exec == nil:
		return ""
	}

	options := c.Login().Options
	var choices []string
	if profile := cmp.Or(options.AWSProfile, c.wrappersProfile()); profile != "" {
		choices = append(choices, "profile "+profile)
	}
	if _, role, hasRole := strings.Cut(options.AWSRoleARN, ":role/"); hasRole {
		choices = append(choices, "role "+role)
	}
	if options.GCPAccount != "" {
		choices = append(choices, "account "+options.GCPAccount)
	}
	if options.GCPImpersonate != "" {
		choices = append(choices, "as "+options.GCPImpersonate)
	}
	words := c.Login().Wrapper
	program := filepath.Base(wrapper.Unwrap(u.Exec, words).Command)
	summary := cmp.Or(strings.Join(choices, ", "), strings.TrimSpace(program+" "+options.AzureLogin))
	if len(words) > 0 {
		summary += " through " + filepath.Base(words[0])
	}
	return summary
}

// HasOwnWrapper reports whether the login runs through the wrapper that the context's mark records.
func (c *Context) HasOwnWrapper() bool {
	return len(c.Mark.Wrapper) > 0 && wrapper.Template(c.Mark.Wrapper).Fits(c.Login().Wrapper)
}

// wrappersProfile returns the AWS profile that the login's wrapper is known to be given, or "".
func (c *Context) wrappersProfile() string {
	_, profile := wrapper.FindProfile(c.Login().Wrapper)
	if profile == "" && c.HasOwnWrapper() && wrapper.Template(c.Mark.Wrapper).TakesProfile() {
		return c.Mark.Login.AWSProfile
	}
	return profile
}
