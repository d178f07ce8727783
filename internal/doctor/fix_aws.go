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
