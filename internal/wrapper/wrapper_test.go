package wrapper_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfctx/kubectl-tfctx/internal/wrapper"
)

func TestRender(t *testing.T) {
	for _, test := range []struct {
		template      wrapper.Template
		profile, want string
	}{
		{wrapper.Template{"w", "--as={{ .Profile }}", "a $b"}, "dev/ops", `["w" "--as=dev/ops" "a $b"]`},
		{wrapper.Template{"w", "{{.Profile}}"}, "-x", "read as a flag"},
		{wrapper.Template{"w", "{{.Profile}}"}, "a;b", "several words"},
		{wrapper.Template{"w", "{{.Profile}}"}, "", "no AWS profile"},
		{wrapper.Template{"w", "{{.Region}}"}, "p", "not known"},
		{wrapper.Template{"w", "{{.Other}}"}, "p", "template other than"},
		{wrapper.Template{"{{.Profile}}"}, "p", "cannot be a template"},
		{wrapper.Template{"w x"}, "p", "no shell line"},
		{wrapper.Template{"./w"}, "p", "absolute path"},
		{wrapper.Template{"env", "API_TOKEN=x"}, "p", "belongs in login-env"},
	} {
		words, err := test.template.Render(wrapper.Values{Profile: test.profile})
		if got := fmt.Sprintf("%q %v", words, err); !strings.Contains(got, test.want) {
			t.Errorf("%q with %q gives %s, want %s", test.template, test.profile, got, test.want)
		}
	}
}

func TestFindProfile(t *testing.T) {
	for line, want := range map[string]string{
		"aws-vault exec prod --":                  "prod",
		"aws-vault exec -n --duration 1h prod --": "prod",
		"aws-vault exec --unknown value prod --":  "",
		"other exec prod --":                      "",
	} {
		if _, profile := wrapper.FindProfile(strings.Fields(line)); profile != want {
			t.Errorf("%s: the profile is %q, want %q", line, profile, want)
		}
	}
}
