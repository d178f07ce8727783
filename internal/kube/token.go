package kube

import (
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd/api"
)

// LoginProgram returns the login command, or nil.
func (c *Client) LoginProgram() *api.ExecConfig { return c.config.ExecProvider }

// UseToken logs in with a token that has been made in the login program's place.
func (c *Client) UseToken(token string) error {
	return c.connect(func(settings *rest.Config) { settings.BearerToken = token })
}

// LoginFailure is the failure to make such a token.
func LoginFailure(err error) error { return &Failure{err, Login} }
