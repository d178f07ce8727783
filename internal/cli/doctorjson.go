package cli

import (
	"github.com/tfctx/kubectl-tfctx/internal/doctor"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// These types are the JSON that scripts read. Keys are only ever added.

type doctorJSON struct {
	Providers []providerJSON   `json:"providers"`
	Findings  []doctor.Finding `json:"findings"`
	Unchecked []uncheckedJSON  `json:"unchecked"`
	Silenced  doctor.Silenced  `json:"silenced"`
	// UnmatchedBaseline has the entries of the baseline that no longer match a finding.
	UnmatchedBaseline []doctor.BaselineEntry `json:"unmatchedBaseline,omitempty"`
}

type uncheckedJSON struct {
	Root    string `json:"root"`
	Env     string `json:"env,omitempty"`
	Message string `json:"message"`
}

type providerJSON struct {
	Root    string     `json:"root"`
	Env     string     `json:"env,omitempty"`
	Address string     `json:"address"`
	Type    string     `json:"type"`
	File    string     `json:"file"`
	Line    int        `json:"line"`
	UsedBy  []string   `json:"usedBy"`
	Target  targetJSON `json:"target"`
}

type targetJSON struct {
	Kind wiring.Kind `json:"kind"`
	identityJSON
	Server    string `json:"server,omitempty"`
	Context   string `json:"context,omitempty"`
	Reference string `json:"reference,omitempty"`
	Reason    string `json:"reason,omitempty"`
}

func newDoctorJSON(diagnoses []doctor.Diagnosis) doctorJSON {
	report := doctorJSON{Providers: []providerJSON{}, Findings: []doctor.Finding{}, Unchecked: []uncheckedJSON{}}
	for _, d := range diagnoses {
		for _, p := range d.Providers {
			report.Providers = append(report.Providers, newProviderJSON(d.Dir, d.Env, p))
		}
		report.Findings = append(report.Findings, d.Findings...)
		report.Silenced.Add(d.Silenced)
		for _, message := range d.Unchecked() {
			report.Unchecked = append(report.Unchecked, uncheckedJSON{Root: d.Dir, Env: d.Env, Message: message})
		}
	}
	return report
}

func newProviderJSON(root, env string, p doctor.Provider) providerJSON {
	return providerJSON{
		Root:    root,
		Env:     env,
		Address: p.Address,
		Type:    p.Type,
		File:    p.At.Filename,
		Line:    p.At.Start.Line,
		UsedBy:  p.UsedBy,
		Target:  newTargetJSON(p.Target),
	}
}

func newTargetJSON(t wiring.Target) targetJSON {
	return targetJSON{
		Kind:         t.Kind,
		identityJSON: newIdentityJSON(t.ID(), t.Identity),
		Server:       t.Server,
		Context:      t.Context,
		Reference:    t.Reference,
		Reason:       t.Reason,
	}
}
