package cli

import (
	"cmp"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/check"
	"github.com/tfctx/kubectl-tfctx/internal/doctor"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// These types are the JSON that scripts read. Keys are only ever added.

type checkJSON struct {
	Verdict   string              `json:"verdict"`
	Summary   string              `json:"summary"`
	Providers []checkProviderJSON `json:"providers"`
	Problems  []checkProblemJSON  `json:"problems"`
	Allowed   []checkProblemJSON  `json:"allowed"`
	Unchecked []uncheckedJSON     `json:"unchecked"`
}

type checkProviderJSON struct {
	providerJSON

	// The counts are absent without a plan.
	Add     *int   `json:"add,omitempty"`
	Change  *int   `json:"change,omitempty"`
	Destroy *int   `json:"destroy,omitempty"`
	Note    string `json:"note,omitempty"`
}

type checkProblemJSON struct {
	Cause   check.Cause `json:"cause"`
	Message string      `json:"message"`
	Remedy  []string    `json:"remedy"`
	Root    string      `json:"root"`
	Env     string      `json:"env,omitempty"`
	File    string      `json:"file,omitempty"`
	Line    int         `json:"line,omitempty"`
}

func newCheckJSON(reports []check.Report) checkJSON {
	out := checkJSON{Providers: []checkProviderJSON{}, Problems: []checkProblemJSON{}, Allowed: []checkProblemJSON{}, Unchecked: []uncheckedJSON{}}
	out.Verdict, out.Summary = verdictOf(reports)
	for _, r := range reports {
		for _, p := range r.Providers {
			item := checkProviderJSON{providerJSON: newProviderJSON(r.Root, r.Env, p.Provider), Note: p.Note}
			if p.Counts != nil {
				item.Add = &p.Counts.Add
				item.Change = &p.Counts.Change
				item.Destroy = &p.Counts.Destroy
			}
			out.Providers = append(out.Providers, item)
		}
		for _, p := range r.Problems {
			item := checkProblemJSON{Cause: p.Cause, Message: p.Err.Error(), Remedy: remedyOf(p), Root: r.Root, Env: r.Env, File: p.At.Filename, Line: p.At.Start.Line}
			if p.IsAllowed {
				out.Allowed = append(out.Allowed, item)
			} else {
				out.Problems = append(out.Problems, item)
			}
		}
		for _, message := range r.Unchecked {
			out.Unchecked = append(out.Unchecked, uncheckedJSON{Root: r.Root, Env: r.Env, Message: message})
		}
	}
	return out
}

func remedyOf(p check.Problem) []string {
	if remedy := problem.Remedy(p.Err); len(remedy) > 0 {
		return remedy
	}
	return []string{"to go ahead all the same, pass --allow " + string(p.Cause)}
}

// findingsOfReports gives problems the form that SARIF and annotations are made from.
func findingsOfReports(reports []check.Report) []doctor.Finding {
	var all []doctor.Finding
	for _, r := range reports {
		for _, p := range r.Problems {
			f := doctor.Finding{Rule: string(p.Cause), Severity: doctor.Error, Message: p.Err.Error(), Advice: strings.Join(remedyOf(p), "\n")}
			f.File = cmp.Or(p.At.Filename, r.Root)
			f.Line = max(p.At.Start.Line, 1)
			// Several environments or units may share one file.
			if len(reports) > 1 {
				f.Message = r.Label + ": " + f.Message
			}
			if p.IsAllowed {
				f.Severity = doctor.Note
			}
			all = append(all, f)
		}
	}
	return all
}

func causeRules() []doctor.Rule {
	return []doctor.Rule{
		{Name: string(check.Unexpected), Summary: "A provider reaches another cluster than is expected"},
		{Name: string(check.Moved), Summary: "A provider reaches another cluster than its state is of"},
		{Name: string(check.ReplacesCluster), Summary: "A cluster is replaced, or destroyed while its objects stay"},
		{Name: string(check.Miswired), Summary: "The code sends a provider's requests to the wrong place"},
		{Name: string(check.Unknown), Summary: "The cluster that a provider reaches is not known"},
	}
}
