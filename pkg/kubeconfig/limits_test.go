package kubeconfig

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRefusalsNameTheCause(t *testing.T) {
	var bomb strings.Builder
	bomb.WriteString("a0: &a0 [SECRET]\n")
	for i := range 30 {
		fmt.Fprintf(&bomb, "a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i+1, i)
	}
	for _, test := range []struct{ name, text, want string }{
		{"aliases", bomb.String(), "excessive aliasing"},
		{"nested YAML", "a: " + strings.Repeat("[", 200_000), "exceeded max depth of 10000"},
		{"nested JSON", strings.Repeat(`{"a":`, 200_000), "exceeded max depth"},
		{"no anchor", "users: *SECRET\n", "unknown anchor"},
		{"own anchor", "users: &SECRET [*SECRET]\n", "contains itself"},
		{"cut in the first line", `{"users": [{"name": "SECRET`, "found unexpected end of stream"},
		{"wrong in the first line", `{"users": ["SECRET" "b"]}`, "did not find expected ',' or ']'"},
		{"another kind", "apiVersion: v1\nkind: SECRET\n", "its kind must be Config"},
		{"another version", "apiVersion: v2\nkind: Config\n", "its apiVersion v1"},
		{"a value that the parser quotes", "a: !!int found SECRET\n", "it is not a kubeconfig"},
	} {
		t.Run(test.name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "config")
			writeSettled(t, path, test.text)
			store := Store{Paths: []string{path}}
			_, loadErr := store.Load()
			_, outlineErr := store.Outline()
			for _, err := range []error{loadErr, outlineErr} {
				if err == nil || !strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), "SECRET") {
					t.Errorf("got %v, want %q and no secret", err, test.want)
				}
			}
		})
	}
}

func TestSizeIsBounded(t *testing.T) {
	f, err := os.Create(filepath.Join(t.TempDir(), "config"))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	if err := f.Truncate(maxSize + 1); err != nil {
		t.Fatal(err)
	}
	if _, err := (Store{Paths: []string{f.Name()}}).Load(); err == nil || !strings.Contains(err.Error(), "larger than 256 MiB") {
		t.Errorf("got %v, want a refusal that names the limit", err)
	}
}
