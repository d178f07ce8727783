package provisioner

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// These stand in a command for what is not known. The second may hold flags, and the first is only a name.
const (
	UnknownName = "__unknown_name__"
	UnknownText = "__unknown_text__"
)

// textOf returns a word without its quotes, and with a stand-in for each part that the shell works out.
func (s *Script) textOf(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			text.WriteString(p.Value)
		case *syntax.SglQuoted:
			text.WriteString(p.Value)
		case *syntax.DblQuoted:
			text.WriteString(s.textOf(p.Parts))
		case *syntax.ParamExp:
			text.WriteString(s.standInFor(nameOf(p)))
		default:
			text.WriteString(UnknownName)
		}
	}
	return text.String()
}

func (s *Script) standInFor(variable string) string {
	if mayHoldFlags(s.variables[variable]) {
		return UnknownText
	}
	return StandIn(variable)
}

func mayHoldFlags(value string) bool {
	return strings.Contains(value, "--") || strings.Contains(value, UnknownText)
}

func nameOf(expansion *syntax.ParamExp) string {
	if expansion.Param == nil || expansion.Param.Value == "@" || expansion.Param.Value == "*" {
		return "args"
	}
	return expansion.Param.Value
}

// StandIn returns the word for a variable whose value is not known. Its name tells whether it may hold flags.
func StandIn(variable string) string {
	for _, hint := range []string{"arg", "flag", "opt", "param", "context", "ctx", "config", "auth", "cmd", "command"} {
		if strings.Contains(strings.ToLower(variable), hint) {
			return UnknownText
		}
	}
	return UnknownName
}

func hasStandIn(word string) bool {
	return strings.Contains(word, UnknownName) || strings.Contains(word, UnknownText)
}
