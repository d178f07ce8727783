package check

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/naming"
	"github.com/tfctx/kubectl-tfctx/internal/planfile"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/settings"
)

// expectation is the patterns from one place. Those of every place must hold.
type expectation struct {
	// origin is such as " by FILE", and is "" for the command line.
	origin string
	// byProvider has the patterns for one provider by its address, and those for all by "".
	byProvider map[string][]string
}

// patternsFor returns those of which a provider must fit one. Its own take the place of the general ones.
func (e expectation) patternsFor(address string) []string {
	if own := e.byProvider[address]; len(own) > 0 {
		return own
	}
	return e.byProvider[""]
}

// splitItem reads PATTERN or PROVIDER=PATTERN. A URL or an ID may have an equals sign of its own.
func splitItem(item string) (provider, pattern string) {
	provider, pattern, hasProvider := strings.Cut(item, "=")
	if !hasProvider || strings.ContainsAny(planfile.BlockAddress(provider), ":/*") {
		return "", strings.TrimSpace(item)
	}
	return strings.TrimSpace(provider), strings.TrimSpace(pattern)
}

// ValidateItem refuses an expectation with no pattern, which is what an unset shell variable leaves.
func ValidateItem(item string) error {
	if _, pattern := splitItem(item); pattern == "" {
		return errors.New("the pattern is empty")
	}
	return nil
}

// expectations returns those of the command line, of the project, and of the stack's environment in that.
func (c *checker) expectations(flags []string) ([]expectation, error) {
	project, err := c.Stack.Project()
	if err != nil {
		return nil, err
	}
	if len(c.uses) == 0 {
		return nil, nil
	}
	env := sync.OnceValue(c.Stack.EffectiveEnv)
	file := files.Like(".", settings.ProjectFileIn(project.Dir))
	ofEnv, err := c.expectedOfEnv(project, env)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}

	ofFlags, err := c.newExpectation(flags, env)
	if err != nil {
		return nil, fmt.Errorf("--expect: %w", err)
	}
	all := []expectation{ofFlags}
	for _, items := range [][]string{project.Expect, ofEnv} {
		e, err := c.newExpectation(items, env)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		e.origin = " by " + file
		all = append(all, e)
	}
	return all, nil
}

func (c *checker) newExpectation(items []string, env func() string) (expectation, error) {
	e := expectation{byProvider: map[string][]string{}}
	for _, item := range items {
		filled, err := c.fillIn(item, env)
		if err != nil {
			return expectation{}, err
		}
		provider, pattern := splitItem(filled)
		e.byProvider[provider] = append(e.byProvider[provider], pattern)
		c.report.named = append(c.report.named, provider)
	}
	return e, nil
}

// expectedOfEnv never passes over an environment's patterns for want of its name.
func (c *checker) expectedOfEnv(project settings.Project, env func() string) ([]string, error) {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(project.Envs)) {
		if len(project.Envs[name].Expect) > 0 {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	if env() == "" {
		return nil, problem.New("it expects something of %s, and the environment of this apply is not known", problem.All(names)).Try("name it with --env")
	}
	declared, isDeclared := project.Envs[env()]
	if !isDeclared && !slices.Contains(c.Stack.EnvironmentNames(), env()) {
		return nil, problem.New("it expects something of %s, and there is no environment %.80q", problem.All(names), env()).
			Try("check the spelling of --env, or add that environment to the file")
	}
	return declared.Expect, nil
}

func (c *checker) fillIn(item string, env func() string) (string, error) {
	filled := item
	if strings.Contains(item, "{{") {
		fields := map[string]string{}
		if env() != "" {
			fields["Env"] = env()
		}
		if c.Stack.IsWorkspaceKnown() {
			fields["Workspace"] = c.Stack.Workspace()
		}
		var err error
		filled, err = naming.Fill(item, fields)
		if err != nil {
			return "", problem.New("%.80q cannot be filled in: %w", item, err).Try("it may use {{.Env}} and {{.Workspace}}; if one is not known here, give --env or --workspace")
		}
	}
	if err := ValidateItem(filled); err != nil {
		return "", problem.New("%.80q: %w", item, err).Try("write it as PATTERN or PROVIDER=PATTERN")
	}
	return filled, nil
}

// checkProviderNames refuses an expectation for a provider that no stack has, since that could never fail.
func checkProviderNames(flags []string, reports []Report) error {
	var declared, named []string
	for _, item := range flags {
		provider, _ := splitItem(item)
		named = append(named, provider)
	}
	for _, r := range reports {
		declared = append(declared, r.declared...)
		named = append(named, r.named...)
	}
	slices.Sort(declared)
	for _, provider := range named {
		if provider != "" && !slices.Contains(declared, provider) {
			return problem.New("something is expected of the provider %.80q, and there is no such provider", provider).
				Try("the providers here are: " + cmp.Or(problem.All(slices.Compact(declared)), "none"))
		}
	}
	return nil
}
