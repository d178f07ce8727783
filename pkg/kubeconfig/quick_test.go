package kubeconfig

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd/api"
)

// quickAgrees checks the quick reading of a file against clientcmd's, which is nil if that has refused it.
func quickAgrees(data []byte, want *api.Config) error {
	x := (&file{data: data}).index()
	if x == nil || len(x.lists[contextsKey].entries) == 0 {
		return nil
	}
	got, isRead := x.quickConfig()
	if !isRead {
		return nil
	}
	if want == nil {
		return errors.New("the quick reading accepts what clientcmd refuses")
	}
	if rest, err := diff(got, want); err != nil || !rest.isEmpty() || got.Preferences.Colors != want.Preferences.Colors || len(got.Extensions) != len(want.Extensions) {
		return fmt.Errorf("the quick reading differs from clientcmd's: %+v, %w", rest, err)
	}
	return nil
}

const ofEveryKind = `preferences: {}
users:
- name: u
  user:
    token: 'it''s'
    username: "0123"
    exec:
      apiVersion: client.authentication.k8s.io/v1
      command: a
        folded line
      args:
        - --flag
        - "1"
        - |
          two
          lines
      env: null
      provideClusterInfo: yes
contexts:
- context:
    cluster: c
    extensions:
    - extension:
        z: 1e3
        a:
        list:
        - b: {c: d}
          e: []
      name: x
  name: one
clusters:
- name: c
  cluster:
    server: https://c.example # a comment
    certificate-authority-data: YWJj
current-context: one
`

func TestQuickReadingTakesOrdinaryFiles(t *testing.T) {
	for _, text := range []string{ofEveryKind, strings.ReplaceAll(ofEveryKind, "\n", "\r\n")} {
		want, err := parse([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		if _, isRead := (&file{data: []byte(text)}).index().quickConfig(); !isRead {
			t.Error("it has been left to clientcmd")
		}
		if err := quickAgrees([]byte(text), want); err != nil {
			t.Error(err)
		}
	}
}

func TestCurrentOutlineAgreesWithOutline(t *testing.T) {
	layouts := map[string]string{
		"as kubectl writes it": "- context:\n    cluster: c%[1]d\n    namespace: n%[1]d\n  name: ctx%[1]d\n",
		"name first, indented": "  - name: \"ctx%[1]d\"\n    context:\n      cluster: c%[1]d\n      namespace: n%[1]d\n",
		"a comment after it":   "- name: ctx%[1]d # mine\n  context: {cluster: c%[1]d, namespace: n%[1]d}\n",
		"flow style":           "- {name: ctx%[1]d, context: {cluster: c%[1]d, namespace: n%[1]d}}\n",
		"CRLF":                 "- name: ctx%[1]d\r\n  context:\r\n    namespace: n%[1]d\r\n",
	}
	for name, layout := range layouts {
		t.Run(name, func(t *testing.T) {
			var text strings.Builder
			text.WriteString("contexts:\n")
			for i := range 1000 {
				fmt.Fprintf(&text, layout, i)
			}
			dir := t.TempDir()
			store := Store{Paths: []string{filepath.Join(dir, "first"), filepath.Join(dir, "second")}}
			writeSettled(t, store.Paths[1], text.String()+"current-context: ctx12\n")
			for first, want := range map[string]string{"": "n12", "current-context: ctx7\n": "n7", "current-context: gone\n": ""} {
				_ = os.Remove(store.Paths[0])
				writeSettled(t, store.Paths[0], "kind: Config\n"+first)
				o, err := store.CurrentOutline()
				if err != nil {
					t.Fatal(err)
				}
				if got := o.Summary(o.Current, "").Namespace; got != want {
					t.Errorf("with %q the namespace is %q, want %q", first, got, want)
				}
				whole, err := o.Load()
				if err != nil {
					t.Fatal(err)
				}
				if len(whole.Contexts) != 1000 {
					t.Errorf("with %q the outline loads %d contexts, want all", first, len(whole.Contexts))
				}
			}
		})
	}
}

func TestCurrentOutlineFindsTheContextThatKubectlUses(t *testing.T) {
	const (
		right = "- name: prod\n  context:\n    namespace: right\n"
		wrong = "- name: prod\n  context:\n    namespace: wrong\n"
		dev   = "- name: dev\n  context:\n    namespace: wrong\n"
	)
	// Each case is the first of two files. The second shows through if a part of the first is missed.
	tests := map[string]struct{ first, second string }{
		"the current context twice": {
			first: "current-context: dev\ncontexts:\n" + dev + right + "current-context: prod\n",
		},
		"the contexts twice": {
			first: "current-context: prod\ncontexts:\n" + wrong + "contexts:\n" + right,
		},
		"a second document": {
			first:  "contexts:\n" + dev + right + "---\ncurrent-context: dev\n",
			second: "current-context: prod\n",
		},
		"a quoted key": {
			first:  "\"current-context\": prod\ncontexts:\n" + dev + right,
			second: "current-context: dev\n",
		},
		"a comment above an indented list": {
			first:  "current-context: prod\ncontexts:\n# mine\n  - name: prod\n    context:\n      namespace: right\n",
			second: "contexts:\n" + wrong,
		},
		"the name in another context's extension": {
			first: "current-context: prod\ncontexts:\n- {name: prod, context: {namespace: right}}\n" +
				dev + "    extensions:\n    - name: tool\n      extension:\n        name: prod\n",
			second: "contexts:\n" + wrong,
		},
	}
	// A small file is always read whole.
	padding := strings.Repeat("# padding\n", 2000)
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			store := Store{Paths: []string{filepath.Join(dir, "first"), filepath.Join(dir, "second")}}
			writeSettled(t, store.Paths[0], padding+test.first)
			writeSettled(t, store.Paths[1], "kind: Config\n"+test.second)
			o, err := store.CurrentOutline()
			if err != nil {
				t.Fatal(err)
			}
			namespace := o.Summary(o.Current, "").Namespace
			if o.Current != "prod" || namespace != "right" {
				t.Errorf("got %s/%s, want prod/right", o.Current, namespace)
			}
		})
	}
}

func TestQuickReadingAgreesOnRareYAML(t *testing.T) {
	const start = "contexts:\n- name: one\n  context:\n"
	tests := map[string]string{
		"a kind with a capital":      start + "Kind: Pod\n",
		"a version in lower case":    start + "apiversion: v2\n",
		"a binary number for a name": start + "    namespace: 0b-1\n",
		"a binary number of a tool":  start + "    extensions:\n    - name: tool\n      extension:\n        a: 0b+1\n",
	}
	for name, text := range tests {
		t.Run(name, func(t *testing.T) {
			// What clientcmd refuses is nil, and must be refused by the quick reading too.
			want, _ := parse([]byte(text))
			if err := quickAgrees([]byte(text), want); err != nil {
				t.Error(err)
			}
		})
	}
}
