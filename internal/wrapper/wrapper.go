// Package wrapper puts a program of the user's choice, such as aws-vault, before
// a login command. A wrapper is a list of arguments, and no shell ever reads it.
package wrapper

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// Template is a program and its arguments, which may hold fields such as {{.Profile}}.
type Template []string

// Values are what a template's fields stand for.
type Values struct {
	Profile, Account, Region, Name string
}

func (v Values) byField() map[string]string {
	return map[string]string{"Profile": v.Profile, "Account": v.Account, "Region": v.Region, "Name": v.Name}
}

func fieldPattern() *regexp.Regexp {
	return regexp.MustCompile(`\{\{ *\.(Profile|Account|Region|Name) *\}\}`)
}

// fields returns the name of each field that the template uses.
func (t Template) fields() []string {
	var names []string
	for _, word := range t {
		for _, match := range fieldPattern().FindAllStringSubmatch(word, -1) {
			names = append(names, match[1])
		}
	}
	return names
}

// TakesProfile reports whether the wrapper is given the AWS profile, in place of the login command.
func (t Template) TakesProfile() bool { return slices.Contains(t.fields(), "Profile") }

// Check refuses a template that cannot be run, or be kept in a mark. Its errors quote no argument.
func (t Template) Check() error {
	if len(t) == 0 {
		return nil
	}
	program := t[0]
	hasSpace := strings.ContainsAny(program, " \t\n")
	switch {
	case hasSpace && (len(t) == 1 || !filepath.IsAbs(program)):
		return errors.New(`it is a list of arguments and no shell line, such as [aws-vault, exec, "{{.Profile}}", "--"]`)
	case strings.Contains(program, "{{"):
		return errors.New("its program cannot be a template")
	case strings.ContainsAny(program, `/\`) && !filepath.IsAbs(program):
		// Terraform would look for a relative path in the checkout.
		return errors.New("its program is a name on PATH, or an absolute path")
	}
	secret := regexp.MustCompile(`(?i)^-[\w-]*(secret|password|token|key)$|^[\w-]*(secret|password|token|key)=.|://[^/]*@`)
	for i, word := range t {
		switch {
		case word == "":
			return fmt.Errorf("item %d is empty", i+1)
		case strings.Contains(fieldPattern().ReplaceAllString(word, ""), "{{"):
			return fmt.Errorf("item %d has a template other than {{.Profile}}, {{.Account}}, {{.Region}} and {{.Name}}", i+1)
		case secret.MatchString(word):
			return fmt.Errorf("item %d may pass a secret, which belongs in login-env", i+1)
		}
	}
	return nil
}

// Render fills in the fields.
func (t Template) Render(v Values) ([]string, error) {
	if err := t.Check(); err != nil {
		return nil, fmt.Errorf("its login-wrapper: %w", err)
	}
	values := v.byField()
	for _, name := range t.fields() {
		if err := checkValue(name, values[name]); err != nil {
			return nil, err
		}
	}
	var words []string
	for _, word := range t {
		words = append(words, fieldPattern().ReplaceAllStringFunc(word, func(field string) string {
			return values[strings.Trim(field, "{}. ")]
		}))
	}
	return words, nil
}

func checkValue(field, value string) error {
	const narrow = "narrow the rule's match, or take the wrapper back with login-wrapper: []"
	switch {
	case value == "" && field == "Profile":
		return problem.New("its login-wrapper uses {{.Profile}}, and it has no AWS profile").
			Try("for EKS, pass --aws-profile or give the rule an aws-profile; or " + narrow)
	case value == "":
		return problem.New("its login-wrapper uses {{.%s}}, which is not known", field).Try(narrow)
	case !isPlainWord(value):
		return problem.New("its login-wrapper uses {{.%s}}, and %.60q could be read as a flag or as several words", field, value).Try(narrow)
	default:
		return nil
	}
}

// isPlainWord reports whether a value stays one word and no flag, even if the wrapper
// hands it to a shell. A state or a checkout may have chosen it.
func isPlainWord(value string) bool {
	return regexp.MustCompile(`^\w[\w.@+:/-]*$`).MatchString(value)
}

// Fits reports whether some words are the template's, apart from those that have a field.
func (t Template) Fits(words []string) bool {
	return slices.EqualFunc(t, words, func(own, word string) bool { return own == word || strings.Contains(own, "{{") })
}

// Wrap puts some words before a login command.
func Wrap(exec *api.ExecConfig, words []string) {
	if len(words) == 0 {
		return
	}
	exec.Args = slices.Concat(words[1:], []string{exec.Command}, exec.Args)
	exec.Command = words[0]
	exec.InstallHint = "Install " + words[0] + ", which is this login's wrapper"
}

// Unwrap returns a copy of a command without the words that [Wrap] put before it.
func Unwrap(exec *api.ExecConfig, words []string) *api.ExecConfig {
	inner := exec.DeepCopy()
	if len(words) > 0 {
		inner.Command = inner.Args[len(words)-1]
		inner.Args = inner.Args[len(words):]
	}
	return inner
}
