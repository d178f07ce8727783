//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/tfctx/kubectl-tfctx/internal/doctor"
)

func TestDoctorRefusesWhatTerraformRefuses(t *testing.T) {
	const (
		provider = "provider \"terraform\" {}\n"
		aliased  = "provider \"terraform\" { alias = \"a\" }\n"
		resource = "resource \"terraform_data\" \"a\" {}\n"
		variable = "variable \"a\" { default = 1 }\n"
		bom      = "\ufeff"
	)
	utf16 := func(text string) string {
		return got(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text))
	}
	for name, root := range map[string]map[string]string{
		"two providers":         {"a.tf": provider + provider},
		"two of one alias":      {"a.tf": aliased, "b.tf": aliased},
		"one with an alias":     {"a.tf": provider + aliased},
		"two providers in JSON": {"a.tf.json": `{"provider": {"terraform": [{}, {}]}}`},
		"overrides":             {"a.tf": provider + resource, "override.tf": provider + provider, "a_override.tf": resource},
		"two resources":         {"a.tf": resource, "b.tf": resource},
		"two variables":         {"a.tf": variable + variable},
		"two locals":            {"a.tf": strings.Repeat("locals { a = 1 }\n", 2)},
		"comments in JSON":      {"a.tf.json": `{"locals": {"//": "a"}}`, "b.tf.json": `{"locals": {"//": "b"}}`},
		"UTF-16":                {"a.tf": utf16(provider)},
		"UTF-16 JSON":           {"a.tf.json": utf16("{}")},
		"UTF-16 variables":      {"a.tf": variable, "terraform.tfvars": utf16("a = 2\n")},
		"BOM":                   {"a.tf": bom + variable, "terraform.tfvars": bom + "a = 2\n"},
		"BOM in JSON":           {"a.tf.json": bom + "{}"},
		"BOM in JSON variables": {"a.tf": variable, "terraform.tfvars.json": bom + `{"a": 2}`},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t).in("root")
			for path, text := range root {
				u.write(path, text)
			}
			// With a file of variables that it refuses, Terraform prints an error and plans without it.
			out := u.run("terraform plan 2>&1 || true")
			findings := u.doctor().Findings
			isRefused := slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Rule == "syntax" })
			if isRefused != strings.Contains(out, "Error: ") {
				t.Errorf("doctor finds %+v, and Terraform says:\n%q", findings, out)
			}
		})
	}
}
