package kubeconfig

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/clientcmd/api"
)

func scratchStore(tb testing.TB, text string) Store {
	tb.Helper()
	dir := tb.TempDir()
	s := Store{Paths: []string{filepath.Join(dir, "config")}, BackupDir: filepath.Join(dir, "backups")}
	writeSettled(tb, s.Paths[0], text)
	return s
}

// writeSettled writes a file that is too old to be waited for, by any test's clock.
func writeSettled(tb testing.TB, path, text string) {
	tb.Helper()
	if err := errors.Join(os.WriteFile(path, []byte(text), 0o600), os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour))); err != nil {
		tb.Fatal(err)
	}
}

func stored(tb testing.TB, s Store) string {
	tb.Helper()
	data, err := os.ReadFile(s.Paths[0])
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

func update(tb testing.TB, s Store, edit func(*api.Config)) {
	tb.Helper()
	if _, err := s.Update(tb.Context(), "test", func(c *api.Config) error { edit(c); return nil }); err != nil {
		tb.Fatal(err)
	}
}

func addUser(c *api.Config)    { c.AuthInfos["new"] = &api.AuthInfo{Token: "yes"} }
func changeUser(c *api.Config) { c.AuthInfos["a"].Token = "changed" }
func removeUser(c *api.Config) { delete(c.AuthInfos, "a") }

func TestUpdateKeepsTheFilesShape(t *testing.T) {
	const added = "- name: new\n  user:\n    token: \"yes\"\n"
	utf16 := func(s string) string {
		out, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
		return out
	}
	for name, c := range map[string]struct {
		in   string
		edit func(*api.Config)
		want string
	}{
		"empty":         {"", addUser, strings.Replace(skeleton, "users: []\n", "users:\n"+added, 1)},
		"comments only": {"# hi", addUser, "# hi\n" + strings.Replace(skeleton, "users: []\n", "users:\n"+added, 1)},
		"null list":     {"users: null # none\nkind: Config", addUser, "users: # none\n" + added + "kind: Config"},
		"no list":       {"---\nkind: Config", addUser, "---\nkind: Config\nusers:\n" + added},
		"last line":     {"users: []", addUser, "users:\n" + added},
		"bare last key": {"users:", addUser, "users:\n" + added},
		"indented": {
			"users:\n    -   name:   a\n\n# end\n", addUser,
			"users:\n    -   name:   a\n    - name: new\n      user:\n        token: \"yes\"\n\n# end\n",
		},
		"CRLF and BOM": {"\ufeffusers: []\r\n", addUser, "\ufeffusers:\r\n" + strings.ReplaceAll(added, "\n", "\r\n")},
		"UTF-16":       {utf16("users: [] # é\n"), addUser, utf16("users: # é\n" + added)},
		"unknown fields": {
			"users:\n# above\n- user:\n    x: 1\n    token: old # why\n  name: a\n  y: 2\n- name:   b\n", changeUser,
			"users:\n# above\n- user:\n    x: 1\n    token: changed # why\n  name: a\n  y: 2\n- name:   b\n",
		},
		"another tool's extension": {
			"users:\n- name: a\n  user:\n    extensions:\n    - name: z # theirs\n      extension: {k: null}\n",
			func(c *api.Config) { c.AuthInfos["a"].Extensions["ours"] = &runtime.Unknown{Raw: []byte(`{"k":"v"}`)} },
			"users:\n- name: a\n  user:\n    extensions:\n    - name: z # theirs\n      extension: {k: null}\n    - name: ours\n      extension:\n        k: v\n",
		},
		"last entry goes": {"users: # all\n- name: a\n# after\n", removeUser, "users: [] # all\n# after\n"},
		"anchor edited": {
			"users:\n- name: a\n  user: &u\n    token: old\n# shared\n- name: b\n  user: *u\n", changeUser,
			"users:\n- name: a\n  user:\n    token: changed\n# shared\n- name: b\n  user:\n    token: old\n",
		},
		"anchor elsewhere": {
			"users:\n- name: b\n  user: &u\n    token: old\n- name: c\n  user:\n    <<: *u\n- name: a\n  user:\n    <<: *u\n", changeUser,
			"users:\n- name: b\n  user: &u\n    token: old\n- name: c\n  user:\n    <<: *u\n- name: a\n  user:\n    token: changed\n",
		},
		"second document": {"users: []\n---\nother: 1\n", addUser, "users:\n" + added + "---\nother: 1\n"},
		"JSON": {
			"{\n\t\"users\": [{\"name\": \"a\", \"user\": {\"token\": \"old\", \"n\": 1.50}}],\n\t\"clusters\": null\n}\n", changeUser,
			"{\n\t\"users\": [\n\t\t{\n\t\t\t\"name\": \"a\",\n\t\t\t\"user\": {\n\t\t\t\t\"token\": \"changed\",\n\t\t\t\t\"n\": 1.50\n\t\t\t}\n\t\t}\n\t],\n\t\"clusters\": null\n}\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := scratchStore(t, c.in)
			update(t, s, c.edit)
			if got := stored(t, s); got != c.want {
				t.Errorf("got:\n%s\nwant:\n%s", got, c.want)
			}
			if name == "JSON" && !json.Valid([]byte(stored(t, s))) {
				t.Error("no longer JSON")
			}
			if _, err := s.Undo(t.Context()); err != nil || stored(t, s) != c.in {
				t.Errorf("undo: %v, got:\n%s", err, stored(t, s))
			}
		})
	}
}

func TestBackupsAreBounded(t *testing.T) {
	s := scratchStore(t, "")
	for i := range maxBackups + 3 {
		update(t, s, func(c *api.Config) { c.CurrentContext = strings.Repeat("x", i+1) })
	}
	undone := 0
	for ; undone <= maxBackups; undone++ {
		if _, err := s.Undo(t.Context()); err != nil {
			break
		}
	}
	if undone != maxBackups || !strings.Contains(stored(t, s), "current-context: xxx\n") {
		t.Errorf("%d changes were undone, to:\n%s", undone, stored(t, s))
	}
}

func TestUndoRevertsOneUpdateAtMost(t *testing.T) {
	s := scratchStore(t, "users: []\n")
	update(t, s, addUser)
	first := stored(t, s)
	update(t, s, func(c *api.Config) { c.CurrentContext = "x" })
	writeSettled(t, s.Paths[0], first)
	for _, want := range []string{first, "users: []\n"} {
		if _, err := s.Undo(t.Context()); err != nil || stored(t, s) != want {
			t.Errorf("%v, got:\n%s", err, stored(t, s))
		}
	}
}
