package plan

import (
	"maps"
	"slices"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/settings"
	"github.com/tfctx/kubectl-tfctx/internal/wrapper"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// commandChoices returns a context's wrapper after this sync, and the variables that rules set or take back.
func (p *planner) commandChoices(c *context) settings.LoginCommand {
	kept := settings.LoginCommand{Wrapper: c.mark.Wrapper}
	general := p.clusterChoices(c).Over(kept)
	return p.variantChoices(c).Over(general)
}

// wrappedLogin returns the user that logs in to a sighted cluster, through the context's wrapper if it has one.
func (p *planner) wrappedLogin(c *context, s cluster.Sighting, options platform.Options) (*api.AuthInfo, error) {
	template := p.commandChoices(c).Wrapper
	values := wrapper.Values{Profile: options.AWSProfile, Account: s.Account, Region: s.Region, Name: s.Name}
	if template.TakesProfile() {
		// A --profile would beat the keys that the wrapper exports.
		options.AWSProfile = ""
	}
	user, err := platform.Login(s, options)
	if err != nil || user.Exec == nil {
		return user, err
	}
	words, err := template.Render(values)
	if err != nil {
		return nil, err
	}
	wrapper.Wrap(user.Exec, words)
	return user, nil
}

// applyCommandChoices gives a new login command its variables, and records the choices in
// the mark. The variables that the context's old login had stay, whoever added them.
func (p *planner) applyCommandChoices(c *context, command *api.ExecConfig, old api.AuthInfo) {
	if command == nil {
		return
	}
	choices := p.commandChoices(c)
	kept := c.inheritedEnv
	_, status := mark.Read(old.Extensions)
	if status == mark.Ours && old.Exec != nil {
		kept = old.Exec.Env
	}
	command.Env = withVariables(kept, choices.Env)

	// An empty list stays nil, as it is in a mark that has been read.
	c.mark.Wrapper = append([]string(nil), choices.Wrapper...)
	var names []string
	for _, variable := range command.Env {
		if choices.Env[variable.Name] != nil || slices.Contains(c.mark.LoginEnv, variable.Name) {
			names = append(names, variable.Name)
		}
	}
	c.mark.LoginEnv = names
}

// withVariables returns a copy of some variables, with others set or, where nil, removed.
func withVariables(env []api.ExecEnvVar, changes map[string]*string) []api.ExecEnvVar {
	var result []api.ExecEnvVar
	for _, variable := range env {
		if _, isChanged := changes[variable.Name]; !isChanged {
			result = append(result, variable)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		if changes[name] != nil {
			result = append(result, api.ExecEnvVar{Name: name, Value: *changes[name]})
		}
	}
	return result
}

// hasNewCommandChoices reports whether the rules ask for another wrapper or other variables than a login has.
func (p *planner) hasNewCommandChoices(c *context, command *api.ExecConfig) bool {
	if command == nil {
		return false
	}
	choices := p.commandChoices(c)
	return !slices.Equal(choices.Wrapper, c.mark.Wrapper) || !slices.Equal(withVariables(command.Env, choices.Env), command.Env)
}

// adoptWrapper keeps the wrapper of the context that is being adopted, and the variables that it may need.
func (p *planner) adoptWrapper(c *context) {
	_, user := p.entriesOf(c.name)
	if user == nil {
		return
	}
	login, _ := platform.Recognise(user.Exec)
	if len(login.Wrapper) == 0 || wrapper.Template(login.Wrapper).Check() != nil {
		return
	}
	c.mark.Wrapper = login.Wrapper
	c.inheritedEnv = user.Exec.Env

	// AWS_PROFILE stays a variable: as a --profile it would beat the wrapper's keys.
	byArguments, _ := platform.Recognise(&api.ExecConfig{Command: user.Exec.Command, Args: user.Exec.Args})
	c.mark.Login.AWSProfile = byArguments.Options.AWSProfile
	if login.Platform == cluster.EKS && c.mark.Login.AWSProfile == "" {
		c.mark.Wrapper, c.mark.Login.AWSProfile = wrapper.FindProfile(login.Wrapper)
	}
}

// variablesOf returns those of a context's login command.
func (p *planner) variablesOf(name string) []api.ExecEnvVar {
	_, user := p.entriesOf(name)
	if user == nil || user.Exec == nil {
		return nil
	}
	return user.Exec.Env
}
