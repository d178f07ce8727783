package kubeconfig

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
	"pgregory.net/rapid"
)

// TestMain seeds the property tests; -rapid.seed and -rapid.checks still override.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "1500")
	os.Exit(m.Run())
}

// awkward is text that YAML readers and writers get wrong.
func awkward() *rapid.Generator[string] {
	return rapid.OneOf(
		rapid.StringMatching(`[a-c]{1,2}`),
		rapid.SampledFrom([]string{
			"yes", "null", "012345678901", "1e3", "1.2.3.4", "a: b", "a #b", "#a", "- a", "arn:aws:eks:x/y", "me@x", "it's", `"q"`,
			"*a", "é 東京", " a ", "a\nb", "a\n", "\x1b[0m", "---", "{a}", `a\b`, "|", strings.Repeat("long ", 30) + "end",
		}),
	)
}

// piece is a run of a generated file's lines, and the entry that they are, if any.
type piece struct{ text, section, name string }

// drawFile writes a kubeconfig as people and tools do, in block style unless exotic.
func drawFile(t *rapid.T, exotic bool) []piece {
	pick := func(label string, options ...string) string { return rapid.SampledFrom(options).Draw(t, label) }
	scalar := func(s string) string {
		styles := []string{strconv.Quote(s)}
		if !strings.ContainsAny(s, "\n\x1b") {
			styles = append(styles, "'"+strings.ReplaceAll(s, "'", "''")+"'")
		}
		if strings.Trim(s, "abc") == "" || s == "1.2.3.4" || s == "me@x" || strings.HasPrefix(s, "arn:") {
			styles = append(styles, s)
		}
		return pick("style", styles...) + pick("comment", "", "", " # note: - name: x")
	}
	gap := func() piece { return piece{text: pick("gap", "", "", "\n", "# - name: a\n", "      # deep\n")} }
	extras := []string{
		"", "", "unknown: {a: [1, 2]}\n", "hint: folded over\n  two lines\n", "hint: \"quoted\n  - name: a\"\n",
		"hint: |\n  - name: b\n\n  users:\n", "hint: >-\n  # not\n  a comment\n", "list:\n- x\n- name: c\n",
		"extensions:\n- extension:\n    region: r\n    deep:\n      region: no\n  name: tfctx\n- name: other\n  extension:\n    region: x\n",
	}
	if exotic {
		extras = append(extras, "hint: !!str a\n", "\"quoted\": key\n", "hint: [a,\n  b]\n", "hint: |+\n  a\n\n", "hint: *shared\n", "<<: *base\n")
	}

	pieces := []piece{{text: pick("start", "", "---\n", "# head\n")}}
	if exotic {
		pieces = append(pieces, piece{text: "anchors: [&shared x, &base {namespace: ns, token: t, server: s}]\n"})
	}
	for _, key := range rapid.Permutation([]string{"kind", "preferences", currentKey, clustersKey, contextsKey, usersKey}).Draw(t, "order") {
		field := map[string]string{clustersKey: "server", contextsKey: "namespace", usersKey: "token"}[key]
		names := rapid.SliceOfNDistinct(awkward(), 0, 3, rapid.ID).Draw(t, "names")
		switch {
		case key == "kind":
			pieces = append(pieces, piece{text: "apiVersion: v1\nkind: Config\n"})
		case rapid.IntRange(0, 5).Draw(t, "omit") == 0:
		case key == "preferences":
			pieces = append(pieces, piece{text: pick("preferences", "preferences: {}\n", "preferences:\n  colors: true\n")})
		case key == currentKey:
			pieces = append(pieces, piece{key + ": " + scalar(awkward().Draw(t, "current")) + "\n", key, ""})
		case len(names) == 0:
			pieces = append(pieces, piece{key + ":" + pick("none", "", " []", " null", " [] # none") + "\n", key, ""})
		default:
			pieces = append(pieces, piece{key + ":\n", key, ""})
			margin, dash := pick("margin", "", "  ", "    "), pick("dash", "- ", "-   ")
			for _, name := range names {
				body := indent(field+": "+scalar(awkward().Draw(t, "value"))+"\n"+pick("extra", extras...), "  ")
				parts := rapid.Permutation([]string{"name: " + scalar(name) + "\n", strings.TrimSuffix(key, "s") + ":\n" + body}).Draw(t, "parts")
				text := dash + indent(parts[0]+parts[1], strings.Repeat(" ", len(dash)))[len(dash):]
				pieces = append(pieces, piece{text: pick("above", "", "# above\n")}, piece{indent(text, margin), key, name})
			}
		}
		if last := pieces[len(pieces)-1].text; !strings.Contains(last, "hint: |") && !strings.Contains(last, "hint: >") {
			pieces = append(pieces, gap())
		}
	}
	if rapid.Bool().Draw(t, "CRLF") {
		for i := range pieces {
			pieces[i].text = strings.ReplaceAll(pieces[i].text, "\n", "\r\n")
		}
	}
	return pieces
}

func indent(text, margin string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if line != "\n" {
			out.WriteString(margin)
		}
		out.WriteString(line)
	}
	return out.String()
}

func join(pieces []piece) []byte {
	var text []byte
	for _, p := range pieces {
		text = append(text, p.text...)
	}
	return text
}

// drawEdits changes a config, and returns the entries that it touched.
func drawEdits(t *rapid.T, c *api.Config) map[[2]string]bool {
	touched := map[[2]string]bool{}
	for range rapid.IntRange(1, 4).Draw(t, "edits") {
		key := rapid.SampledFrom([]string{currentKey, clustersKey, contextsKey, usersKey}).Draw(t, "section")
		value, remove := awkward().Draw(t, "new value"), rapid.Bool().Draw(t, "remove")
		var name string
		switch key {
		case currentKey:
			c.CurrentContext = value
		case clustersKey:
			name = drawEdit(t, c.Clusters, remove, api.NewCluster, func(e *api.Cluster) { e.Server = value })
		case contextsKey:
			name = drawEdit(t, c.Contexts, remove, api.NewContext, func(e *api.Context) { e.Namespace = value })
		case usersKey:
			name = drawEdit(t, c.AuthInfos, remove, api.NewAuthInfo, func(e *api.AuthInfo) { e.Token = value })
		}
		touched[[2]string{key, name}], touched[[2]string{key, ""}] = true, true
	}
	return touched
}

func drawEdit[E api.Cluster | api.Context | api.AuthInfo](t *rapid.T, entries map[string]*E, remove bool, fresh func() *E, set func(*E)) string {
	name := rapid.SampledFrom(append(slices.Sorted(maps.Keys(entries)), awkward().Draw(t, "new name"))).Draw(t, "name")
	if entries[name] == nil {
		entries[name] = fresh()
	}
	if set(entries[name]); remove {
		delete(entries, name)
	}
	return name
}

func load(t *rapid.T, data []byte) *api.Config {
	config, err := clientcmd.Load(data)
	if err != nil {
		t.Fatalf("%v in:\n%s", err, data)
	}
	return config
}

func written(t *rapid.T, c *api.Config) string {
	data, err := clientcmd.Write(*c)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestEditsMeanWhatWasIntendedAndSpareForeignBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		exotic := rapid.IntRange(0, 3).Draw(t, "exotic") == 0
		pieces := drawFile(t, exotic)
		f := &file{path: "config", data: join(pieces)}
		want := load(t, f.data)
		touched := drawEdits(t, want)

		files := fileList{f}
		before, err := files.merge()
		if err != nil {
			t.Fatal(err)
		}
		revisions, err := files.revise(before, want)
		if err != nil {
			t.Fatalf("%v in:\n%s", err, f.data)
		}
		got := append(revisions, revision{f, content{f.data}})[0].next.bytes()
		if written(t, load(t, got)) != written(t, want) {
			t.Fatalf("from:\n%s\ngot:\n%s\nwant:\n%s", f.data, got, written(t, want))
		}
		rest := string(got)
		for _, p := range pieces {
			var found bool
			if exotic || touched[[2]string{p.section, p.name}] {
				continue
			}
			if _, rest, found = strings.Cut(rest, p.text); !found {
				t.Fatalf("%q is gone or out of order; from:\n%s\ngot:\n%s", p.text, f.data, got)
			}
		}
	})
}

// agreeWithParser checks an outline against clientcmd, and reports whether the
// outline came from the line index.
func agreeWithParser(data []byte) (indexed bool, err error) {
	o, outlineErr := fileList{{data: data}}.outline()
	config, err := parse(data)
	if err := quickAgrees(data, config); err != nil {
		return true, err
	}
	switch {
	case outlineErr != nil && config != nil:
		return false, outlineErr
	case o != nil && err != nil && strings.HasPrefix(err.Error(), "line "):
		return true, fmt.Errorf("the index accepts broken YAML: %w", err)
	case config == nil:
		return false, nil // both refuse it, or it has a wrong type or bad base64, which the index does not look at
	case o.Current != config.CurrentContext || !slices.Equal(o.Names(), slices.Sorted(maps.Keys(config.Contexts))):
		return true, fmt.Errorf("the index has %q of %q", o.Current, o.Names())
	}
	for name, c := range config.Contexts {
		got := o.Summary(name, "tfctx")
		labels, keys := fieldsOf(c.Extensions["tfctx"])
		if !slices.Equal(got.Keys, keys) {
			return true, fmt.Errorf("the index gives %q the keys %q, and the parser %q", name, got.Keys, keys)
		}
		if got.Cluster != c.Cluster || got.Namespace != c.Namespace || len(got.Labels)+len(labels) > 0 && !reflect.DeepEqual(got.Labels, labels) {
			return true, fmt.Errorf("the index sums %q up as %q", name, got)
		}
	}
	return len(o.indexes) > 0, nil
}

func TestIndexAgreesWithParser(t *testing.T) {
	indexed := 0
	rapid.Check(t, func(t *rapid.T) {
		data := join(drawFile(t, rapid.IntRange(0, 5).Draw(t, "exotic") == 0))
		for range rapid.IntRange(0, 2).Draw(t, "slips") {
			at := rapid.IntRange(0, len(data)).Draw(t, "at")
			slip := rapid.SampledFrom([]string{"", " ", "\n", "\t", "\r", ":", ": ", "- ", "#", `"`, "'", "[", "&", "|"}).Draw(t, "slip")
			data = slices.Concat(data[:at], []byte(slip), data[min(at+rapid.IntRange(0, 2).Draw(t, "cut"), len(data)):])
		}
		used, err := agreeWithParser(data)
		if err != nil {
			t.Fatalf("%v in:\n%s", err, data)
		}
		if used {
			indexed++
		}
	})
	if indexed < 100 {
		t.Errorf("only %d files were read by the index", indexed)
	}
}

func FuzzIndex(f *testing.F) {
	for seed := range 30 {
		f.Add(rapid.Custom(func(t *rapid.T) []byte { return join(drawFile(t, false)) }).Example(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := agreeWithParser(data); err != nil {
			t.Fatalf("%v in:\n%s", err, data)
		}
	})
}

// FuzzEdit holds that an edit of any file is either made as meant, or leaves every byte.
func FuzzEdit(f *testing.F) {
	for seed := range 20 {
		f.Add(rapid.Custom(func(t *rapid.T) []byte { return join(drawFile(t, seed%2 == 0)) }).Example(seed), "new")
	}
	f.Add([]byte(`{"contexts": [{"name": "a", "context": {"cluster": "b"}}]}`), "yes")
	path := filepath.Join(f.TempDir(), "config")
	f.Fuzz(func(t *testing.T, data []byte, name string) {
		writeSettled(t, path, string(data))
		store, names := Store{Paths: []string{path}}, 0
		_, err := store.Update(t.Context(), "fuzz", func(c *api.Config) error {
			c.Contexts[name], c.CurrentContext = &api.Context{Cluster: "fuzzed"}, name
			names = len(c.Contexts) + len(c.Clusters) + len(c.AuthInfos)
			return nil
		})
		if after, _ := os.ReadFile(path); err != nil {
			if !bytes.Equal(after, data) {
				t.Fatalf("%v, and the file has changed", err)
			}
			return
		}
		c, err := store.Load()
		if err != nil || c.CurrentContext != name || c.Contexts[name].Cluster != "fuzzed" || len(c.Contexts)+len(c.Clusters)+len(c.AuthInfos) != names {
			t.Fatalf("%v: %+v", err, c)
		}
	})
}
