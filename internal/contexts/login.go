package contexts

import (
	"cmp"
	"path/filepath"
	"strings"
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
	if options.AWSProfile != "" {
		choices = append(choices, "profile "+options.AWSProfile)
	}
	if _, role, hasRole := strings.Cut(options.AWSRoleARN, ":role/"); hasRole {
		choices = append(choices, "role "+role)
	}
	program := strings.TrimSpace(filepath.Base(u.Exec.Command) + " " + options.AzureLogin)
	return cmp.Or(strings.Join(choices, ", "), program)
}
