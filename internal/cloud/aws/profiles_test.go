package aws

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tfctx/kubectl-tfctx/internal/fixture"
)

func TestProfilesAreReadAsTheCLIReadsThem(t *testing.T) {
	for _, config := range fixture.AWSConfigs() {
		t.Run(config.Name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "config")
			if err := os.WriteFile(path, []byte(config.Text), 0o600); err != nil {
				t.Fatal(err)
			}
			t.Setenv("AWS_CONFIG_FILE", path)
			t.Setenv("AWS_SHARED_CREDENTIALS_FILE", path+".none")
			if got := ReadProfiles()[config.Profile]; got != config.Account {
				t.Errorf("the account of %q is %q, want %q", config.Profile, got, config.Account)
			}
		})
	}
}
