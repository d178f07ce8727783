package planfile

import (
	"archive/zip"
	"bytes"
	"errors"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfctx/kubectl-tfctx/internal/fixture"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

func samplePlan(tb testing.TB) []byte {
	tb.Helper()
	state := fixture.State("plan", 1)
	data, err := fixture.Plan{
		Files:     map[string][]byte{"main.tf": []byte(`variable "env" {}`)},
		Previous:  state,
		Refreshed: state,
		Variables: map[string]string{"env": "prod"},
		Changes:   []fixture.Change{{Action: "replace", Address: `module.a["x.y"].helm_release.b[0]`, Provider: `module.a.provider["host/owner/helm"].other`}},
	}.Bytes()
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func TestASavedPlan(t *testing.T) {
	p, err := Read(bytes.NewReader(samplePlan(t)))
	if err != nil {
		t.Fatal(err)
	}
	want := Change{Address: `module.a["x.y"].helm_release.b[0]`, Type: "helm_release", Action: Replace, Provider: Provider{Module: "module.a", Type: "helm", Alias: "other"}}
	if len(p.Changes) != 1 || p.Changes[0] != want {
		t.Errorf("the changes are %+v", p.Changes)
	}
	if !p.Variables["env"].RawEquals(cty.StringVal("prod")) || p.Backend.Workspace != "default" {
		t.Errorf("the variables are %#v, and the backend is %+v", p.Variables, p.Backend)
	}
}

func TestEveryStartOfAPlanIsRefused(t *testing.T) {
	data := samplePlan(t)
	for length := len("PK"); length < len(data); length++ {
		if _, err := Read(bytes.NewReader(data[:length])); !errors.Is(err, errCutShort) {
			t.Fatalf("%d of %d bytes: got %v", length, len(data), err)
		}
	}
}

func TestAPlanThatUnpacksPastTheLimit(t *testing.T) {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, name := range []string{"tfplan", "tfstate"} {
		if _, err := archive.CreateRaw(&zip.FileHeader{Name: name, Method: zip.Deflate, UncompressedSize64: MaxSize/2 + 1}); err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := Read(&file); !errors.Is(err, errTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestAValueThatClaimsBillionsOfItems(t *testing.T) {
	data := append([]byte("\x92\xc4\x11"+`["list","string"]`), 0xdd, 0x7f, 0xff, 0xff, 0xff)
	if v := (&decoder{}).typedValue(append([]byte{0x0a, byte(len(data))}, data...)); v.IsKnown() {
		t.Errorf("got %#v", v)
	}
}

// FuzzRead also gives its input to the decoder of the member "tfplan", which few changes to a zip would reach.
func FuzzRead(f *testing.F) {
	data := samplePlan(f)
	members, err := openArchive(data)
	if err != nil {
		f.Fatal(err)
	}
	message, err := members.read("tfplan")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(data)
	f.Add(message)
	f.Add([]byte(`{"format_version": "1.2", "terraform_version": "1", "variables": {"a": {"value": [1]}},
		"resource_changes": [{"address": "a_b.c", "type": "a_b", "change": {"actions": ["create"]}}],
		"resource_drift": [{"address": "a_b.c", "type": "a_b", "change": {"actions": ["delete"], "before": {}}}],
		"configuration": {"provider_config": {"helm": {"name": "helm", "expressions": {"kubernetes": [{"host": {"constant_value": "${h}"}}]}}}}}`))

	f.Fuzz(func(t *testing.T, data []byte) {
		if p, err := decodePlan(data); (p == nil) == (err == nil) {
			t.Fatalf("the message gives %v and %v", p, err)
		}
		p, err := Read(bytes.NewReader(data))
		if err != nil {
			if len(problem.Remedy(err)) == 0 {
				t.Fatalf("%v has no remedy", err)
			}
			return
		}
		states, err := p.States(func(string) bool { return true })
		if err == nil && (states.Previous == nil || states.Refreshed == nil) {
			t.Fatal("a state is missing")
		}
		if p.Code != nil {
			tfconfig.NewTree(p.Code.At("root", false), "root", "root/"+DataDir)
		} else {
			p.Summary.ProviderCode()
		}
	})
}
