package settings_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tfctx/kubectl-tfctx/internal/naming"
	"github.com/tfctx/kubectl-tfctx/internal/settings"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// FuzzSettings holds that a file which is accepted makes only choices that can be used.
func FuzzSettings(f *testing.F) {
	f.Add("name: '{{.Name}}'\nsources: [{path: ~/a, recursive: yes}]\nrules:\n- &a {match: {tag: a=b}, namespace: n, endpoint: dns}\n- {<<: *a, variant: v}\n")
	f.Add("\ufeff---\r\nrules: {aws-role-arn: 'arn:aws:iam::012345678901:role/r', azure-login: msi, namespace: x}")
	f.Add("rules: &a [{<<: *a}]")
	f.Add("rules: [&a {<<: *a}]")
	dir := f.TempDir()
	f.Setenv("XDG_CONFIG_HOME", dir)
	if err := os.Mkdir(filepath.Join(dir, "tfctx"), 0o700); err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(settings.UserFile(""), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		user, err := settings.ReadUser(nil, dir)
		if err != nil {
			return
		}
		var o platform.Options
		choices := user.For(cluster.Sighting{Tags: map[string]string{"a": "b"}}, settings.Project{})
		if choices.Apply(&o); o.Check() != nil || naming.Check(choices.Name) != nil || choices.Namespace != "" && naming.CheckNamespace(choices.Namespace) != nil {
			t.Fatalf("%+v", choices)
		}
	})
}
