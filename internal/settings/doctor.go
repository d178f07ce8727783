package settings

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"
)

// Doctor is the part of a project's file that only the doctor command reads.
type Doctor struct {
	// Rules stays as it was parsed, because only doctor knows its rules and severities.
	// A slip in one of those must not stop the other commands that read the file.
	Rules map[string]yaml.Node `yaml:"rules"`
}

// RuleSeverity is what a project says of one of doctor's rules. Neither word has been checked.
type RuleSeverity struct {
	Rule, Severity string
	Line           int
}

// Off is the severity of a rule that is turned off.
const Off = "off"

// Severities returns the entries in the order of their lines.
func (d Doctor) Severities() []RuleSeverity {
	var all []RuleSeverity
	for rule, value := range d.Rules {
		all = append(all, RuleSeverity{Rule: rule, Severity: severityIn(&value), Line: value.Line})
	}
	slices.SortFunc(all, func(a, b RuleSeverity) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Rule, b.Rule))
	})
	return all
}

// severityIn reads false as off, because some YAML formatters rewrite the one as the other.
func severityIn(value *yaml.Node) string {
	value = cmp.Or(value.Alias, value)
	// An empty value leaves this as it is, and so turns nothing off.
	isOn := true
	if err := value.Decode(&isOn); err == nil && !isOn {
		return Off
	}
	return value.Value
}
