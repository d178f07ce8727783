package doctor

import (
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// awsSetting is one argument of an aws provider, with its value.
type awsSetting struct {
	provider *tfeval.Provider
	value    tfeval.Value
	// nested names the block that has the argument, or is "" for the provider's own.
	nested   string
	argument string
}

func profileOf(aws *tfeval.Provider) awsSetting {
	profile, _ := aws.AWSLogin()
	return awsSetting{provider: aws, value: profile, argument: "profile"}
}

func roleOf(aws *tfeval.Provider) awsSetting {
	_, role := aws.AWSLogin()
	return awsSetting{provider: aws, value: role, nested: "assume_role", argument: "role_arn"}
}

func regionOf(aws *tfeval.Provider) awsSetting {
	return awsSetting{provider: aws, value: aws.Config.Get("region"), argument: "region"}
}

// isFrozenIn reports whether a module would have to write the setting as today's value.
func (s awsSetting) isFrozenIn(m *tfeval.Module) bool {
	if !s.value.IsSet() {
		return false
	}
	isLiteral := s.sourceIn(m) == quote(wiring.Printable(s.value))
	return isLiteral && (s.value.IsFromVariable || !s.value.IsKnown() || s.value.IsSecret() || s.provider.Block.Has("for_each"))
}

// whyAWSLoginIsNotCopied returns what keeps a module's login command from being an aws provider's user, or "".
func whyAWSLoginIsNotCopied(aws *tfeval.Provider, in *tfeval.Module) string {
	if aws == nil || aws.Block == nil {
		return ""
	}
	if setting := wiring.LoginSettingOf(aws); setting != "" {
		return "choose who logs in: a command cannot be given the " + setting + " of the provider " + aws.Address
	}
	if profileOf(aws).isFrozenIn(in) || roleOf(aws).isFrozenIn(in) || regionOf(aws).isFrozenIn(in) {
		return "the profile, role or region of the provider " + aws.Address + " varies, and has to be passed to this block by hand"
	}
	return ""
}

// sourceIn returns how a module can write the setting: as the provider does, if
// that is in the same module, and else as a literal.
func (s awsSetting) sourceIn(m *tfeval.Module) string {
	literal := quote(wiring.Printable(s.value))
	block := s.provider.Block
	if s.provider.Module != m || block.Has("for_each") {
		return literal
	}
	if s.nested != "" {
		nested := block.Nested(s.nested)
		if len(nested) == 0 {
			return literal
		}
		block = nested[len(nested)-1]
	}
	argument := block.Arguments[s.argument]
	if argument.Expr == nil || block.Type == "dynamic" {
		return literal
	}
	return string(argument.Source)
}
