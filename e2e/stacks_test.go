//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

// cloudEnv returns the variables that point a cloud's provider at its stand-in.
func cloudEnv(cloud string) []string {
	return map[string]func() []string{"eks": awsEnv, "aks": azureEnv, "gke": googleEnv}[cloud]()
}

// stack returns a directory where Terraform has applied testdata/CLOUD. It is
// applied once and shared, so tests only read it, and do not run in parallel.
func stack(tb testing.TB, cloud string) string {
	tb.Helper()
	dir := shared("stacks/" + cloud)
	if _, err := os.Stat(filepath.Join(dir, "applied")); err != nil {
		must(os.RemoveAll(dir))
		must(os.CopyFS(dir, os.DirFS(filepath.Join("testdata", cloud))))
		newUser(tb).with(cloudEnv(cloud)...).in(dir).run("terraform init && terraform apply -auto-approve && touch applied")
	}
	return dir
}
