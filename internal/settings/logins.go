package settings

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/tfctx/kubectl-tfctx/internal/wrapper"
)

// LoginCommand has the choices that shape a context's login command.
type LoginCommand struct {
	GCPAccount     string `yaml:"gcp-account"`
	GCPImpersonate string `yaml:"gcp-impersonate"`
	// Wrapper is nil unless a rule gives one. An empty list takes a wrapper back.
	Wrapper wrapper.Template `yaml:"login-wrapper"`
	// Env has the login's variables, which may be secrets. A nil value takes one back.
	Env map[string]*string `yaml:"login-env"`
}

// Over returns these choices, and those of lower that they leave open.
func (l LoginCommand) Over(lower LoginCommand) LoginCommand {
	merged := LoginCommand{
		GCPAccount:     cmp.Or(l.GCPAccount, lower.GCPAccount),
		GCPImpersonate: cmp.Or(l.GCPImpersonate, lower.GCPImpersonate),
		Wrapper:        l.Wrapper,
		Env:            map[string]*string{},
	}
	if l.Wrapper == nil {
		merged.Wrapper = lower.Wrapper
	}
	maps.Copy(merged.Env, lower.Env)
	maps.Copy(merged.Env, l.Env)
	return merged
}

// checkWrapper checks the list of a login-wrapper as a whole.
func (c checker) checkWrapper(list *yaml.Node) error {
	var template wrapper.Template
	for _, item := range list.Content {
		item = cmp.Or(item.Alias, item)
		if item.Kind != yaml.ScalarNode || item.Tag == "!!null" {
			return c.at(item, "login-wrapper takes a list of words").Try(`put each in quotes, such as "{{.Profile}}"`)
		}
		template = append(template, item.Value)
	}
	if err := template.Check(); err != nil {
		return c.at(list, "login-wrapper: %w", err)
	}
	return nil
}

// checkLoginEnv checks the variables of a login-env. Its errors quote nothing, which might be a secret.
func (c checker) checkLoginEnv(n *yaml.Node) error {
	const example = "such as: login-env: {AWS_VAULT_BACKEND: file}"
	if n.Kind != yaml.MappingNode {
		return c.at(n, "login-env takes names, each with its value").Try(example)
	}
	name := regexp.MustCompile(`^[A-Za-z_]\w*$`)
	for pair := range slices.Chunk(n.Content, 2) {
		value := cmp.Or(pair[1].Alias, pair[1])
		if !name.MatchString(pair[0].Value) {
			return c.at(pair[0], "login-env: a variable's name has only letters, digits and _").Try(example)
		}
		if value.Kind != yaml.ScalarNode || value.Decode(new(string)) != nil {
			return c.at(pair[0], "login-env: %s takes a single value", pair[0].Value).Try("put it in quotes")
		}
	}
	return nil
}
