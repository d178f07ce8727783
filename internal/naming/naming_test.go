package naming_test

import (
	"testing"

	"github.com/tfctx/kubectl-tfctx/internal/naming"
)

func TestANameStaysAStringWithoutQuotes(t *testing.T) {
	for name, want := range map[string]string{
		"1e3": "1e3-eks", "0o17": "0o17-eks", "0X1F": "0X1F-eks", "089": "089-eks", "1_000": "1_000-eks", "1.5": "1.5-eks",
		"yes": "yes-eks", "N": "N-eks", "off": "off-eks",
		"prod": "prod", "123": "123", "true": "true", "10.0.0.1": "10.0.0.1", "1-2": "1-2", "1e3x": "1e3x",
	} {
		for _, template := range []string{"", "{{.Name}}"} {
			if got, err := naming.Render(template, naming.Fields{Name: name, Platform: "eks"}); got != want || err != nil {
				t.Errorf("%q of %s: got %q, %v; want %q", template, name, got, err, want)
			}
		}
	}
}
