package tfstate_test

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

func keep(resourceType string) bool { return resourceType == "t" }

// digest lists each resource with its attribute a.0.b, and then the output o.
func digest(s *tfstate.State) string {
	var out []string
	for _, r := range s.Resources {
		out = append(out, r.Address+"="+r.Attributes.Get("a.0.b").Text())
	}
	for _, r := range s.Planned {
		out = append(out, "+"+r.Address)
	}
	return strings.Join(append(out, "o="+s.Outputs.Get("o").Text()), " ")
}

const v4 = `{
  "version": 4, "lineage": "l", "serial": 7, "outputs": {"o": {"value": "é", "type": "string"}},
  "resources": [
    {"mode": "managed", "type": "other", "name": "n", "instances": [{"attributes": {}}]},
    {"module": "module.m[\"a.b\"]", "mode": "data", "type": "t", "name": "n", "instances": [
      {"index_key": "k", "attributes": {"a": [{"b": "live"}]}},
      {"index_key": "k", "deposed": "00000001", "attributes": {"a": [{"b": "deposed"}]}}]},
    {"instances": [{"index_key": 0, "attributes_flat": {"a.#": "1", "a.0.b": "flat"}}], "mode": "managed", "name": "sorted", "type": "t"}
  ]
}
`

const v4Digest = `module.m["a.b"].data.t.n["k"]=live t.sorted[0]=flat o=é`

func TestReadFormats(t *testing.T) {
	utf16 := func(order unicode.Endianness, bom unicode.BOMPolicy) string {
		text, _ := unicode.UTF16(order, bom).NewEncoder().String(strings.ReplaceAll(v4, "\n", "\r\n"))
		return text
	}
	const shown = `{"outputs": {"o": {"value": "x"}}, "root_module": {"child_modules": [{"child_modules": [{"resources": [
		{"address": "module.a.module.b.t.n", "type": "t", "values": {"a": [{"b": 1}]}},
		{"address": "module.a.module.b.t.n", "type": "t", "deposed_key": "1", "values": {}}]}]}]}}`
	for name, c := range map[string]struct{ in, want string }{
		"v4":            {v4, v4Digest},
		"BOM":           {"\ufeff" + v4, v4Digest},
		"UTF-16 LE":     {utf16(unicode.LittleEndian, unicode.UseBOM), v4Digest},
		"UTF-16 BE":     {utf16(unicode.BigEndian, unicode.UseBOM), v4Digest},
		"UTF-16 no BOM": {utf16(unicode.LittleEndian, unicode.IgnoreBOM), v4Digest},
		"log lines":     {"Acquiring lock {1}\n{\"level\": \"info\"}\n{oops\n\x1b[0m" + v4 + "::debug::stdout: {\ndone }\n", v4Digest},
		"v3": {`{"version": 3, "lineage": "l", "modules": [
			{"path": ["root"], "outputs": {"o": {"value": "x"}}, "resources": {}},
			{"path": ["root", "m"], "outputs": {"o": {"value": "inner"}}, "resources": {
				"data.t.n.1": {"type": "t", "primary": {"attributes": {"a.0.b": "old"}}},
				"t.gone": {"type": "t", "primary": null, "deposed": [{}]}}}]}`, "module.m.data.t.n[1]=old o=x"},
		"outputs":                 {`{"o": {"value": "x", "sensitive": true}}`, "o=x"},
		"outputs named like keys": {`{"version": {"value": 4}, "resources": {"value": []}, "outputs": {"value": 1}, "o": {"value": "x"}}`, "o=x"},
		"no outputs":              {"{}\n", "o="},
		"show":                    {`{"format_version": "1.0", "terraform_version": "1.15.5", "values": ` + shown + `}`, "module.a.module.b.t.n=1 o=x"},
		"show of nothing":         {`{"format_version": "1.0"}`, "o="},
		"plan": {`{"format_version": "1.2", "terraform_version": "1.15.5", "planned_values": {}, "prior_state": {"values": ` + shown + `},
			"resource_changes": [{"address": "t.new", "type": "t", "change": {"actions": ["delete", "create"]}},
			{"address": "t.same", "type": "t", "change": {"actions": ["no-op"]}}]}`, "module.a.module.b.t.n=1 +t.new o=x"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, r := range []io.Reader{strings.NewReader(c.in), iotest.OneByteReader(strings.NewReader(c.in))} {
				s, err := tfstate.Read(r, keep)
				if err != nil {
					t.Fatal(err)
				}
				if got := digest(s); got != c.want {
					t.Errorf("got %s, want %s", got, c.want)
				}
			}
		})
	}
}

func TestReadRefuses(t *testing.T) {
	for in, want := range map[string]error{
		" \n":                             tfstate.ErrEmpty,
		"Error: no credentials\n":         tfstate.ErrNotState,
		`[1]`:                             tfstate.ErrNotState,
		`{"version": 4, "lineage": "l"}`:  tfstate.ErrNotState,
		"a = \"b\"\nc = {\n}\n":           tfstate.ErrPlainOutputs,
		"PK\x03\x04":                      tfstate.ErrBinaryPlan,
		`{"version": 5, "resources": []}`: tfstate.ErrVersion,
		`{"format_version": "2.0"}`:       tfstate.ErrVersion,
		v4 + v4:                           tfstate.ErrSeveral,
		strings.Replace(v4, "  ]\n", "<<<<<<< HEAD\n", 1): tfstate.ErrMalformed,
		`{"version": 3, "backend": {"type": "s3"}}`:       tfstate.ErrBackendRecord,
		`{"lineage": "l", "encryption_version": "v0"}`:    tfstate.ErrEncrypted,
	} {
		if _, err := tfstate.Read(strings.NewReader(in), keep); !errors.Is(err, want) {
			t.Errorf("%.40q: got %v, want %v", in, err, want)
		}
	}
}

// A cut state that read as a sound one would make its clusters look gone.
func TestEveryCutIsNoticed(t *testing.T) {
	for n := 1; n < len(strings.TrimSpace(v4)); n++ {
		if _, err := tfstate.Read(strings.NewReader(v4[:n]), keep); !errors.Is(err, tfstate.ErrTruncated) {
			t.Fatalf("cut at %d: %v", n, err)
		}
	}
	broken := errors.New("the pipe broke")
	if _, err := tfstate.Read(io.MultiReader(strings.NewReader(v4[:50]), iotest.ErrReader(broken)), keep); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}

func TestHugeStateIsStreamed(t *testing.T) {
	const megabytes = 64
	filler := `{"type": "other", "instances": [{"attributes": {"x": "` + strings.Repeat("x", 1<<14) + `"}}]},`
	parts := []io.Reader{strings.NewReader(`{"version": 4, "resources": [`)}
	for range megabytes << 6 {
		parts = append(parts, strings.NewReader(filler))
	}
	parts = append(parts, strings.NewReader(`{"type": "t", "name": "last", "instances": [{}]}]}`))

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	s, err := tfstate.Read(io.MultiReader(parts...), keep)
	runtime.ReadMemStats(&after)
	if err != nil || digest(s) != "t.last= o=" {
		t.Fatal(s, err)
	}
	if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; allocated > megabytes/8 {
		t.Errorf("%d MiB allocated for %d MiB of state", allocated, megabytes)
	}
}

func ExampleRead() {
	outputs := `{"nodes": {"value": [{"name": "a"}, {"name": "b"}]}}`
	state, err := tfstate.Read(strings.NewReader(outputs), func(string) bool { return false })
	fmt.Println(state.Outputs.Get("nodes.1.name").Text(), err)
	// Output: b <nil>
}
