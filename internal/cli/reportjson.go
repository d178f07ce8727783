package cli

import (
	"github.com/tfctx/kubectl-tfctx/internal/plan"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// These types are the JSON that scripts read. Keys are only ever added.

type reportJSON struct {
	Kubeconfig     []string      `json:"kubeconfig"`
	DryRun         bool          `json:"dryRun"`
	CurrentContext string        `json:"currentContext"`
	Changes        []changeJSON  `json:"changes"`
	Sources        []sourceJSON  `json:"sources"`
	Warnings       []problemJSON `json:"warnings"`
}

type identityJSON struct {
	ID       string           `json:"id,omitempty"`
	Platform cluster.Platform `json:"platform,omitempty"`
	Cluster  string           `json:"cluster,omitempty"`
	Region   string           `json:"region,omitempty"`
	Account  string           `json:"account,omitempty"`
	Group    string           `json:"group,omitempty"`
}

func newIdentityJSON(id string, i cluster.Identity) identityJSON {
	return identityJSON{id, i.Platform, i.Name, i.Region, i.Account, i.Group}
}

type changeJSON struct {
	Action  plan.Action `json:"action"`
	Context string      `json:"context,omitempty"`
	identityJSON
	Server  string       `json:"server,omitempty"`
	Source  string       `json:"source,omitempty"`
	Address string       `json:"address,omitempty"`
	Changed []string     `json:"changed,omitempty"`
	Error   *problemJSON `json:"error,omitempty"`
}

type sourceJSON struct {
	Path    string       `json:"path"`
	Key     string       `json:"key,omitempty"`
	Status  string       `json:"status"`
	Planned []string     `json:"planned,omitempty"`
	Error   *problemJSON `json:"error,omitempty"`
}

type problemJSON struct {
	Message string   `json:"message"`
	Remedy  []string `json:"remedy,omitempty"`
}

func newProblemJSON(err error) *problemJSON {
	if err == nil {
		return nil
	}
	return &problemJSON{err.Error(), problem.Remedy(err)}
}

func (r *report) json() reportJSON {
	out := reportJSON{Kubeconfig: r.kubeconfig, DryRun: r.dryRun, Changes: []changeJSON{}, Sources: []sourceJSON{}, Warnings: []problemJSON{}}
	if r.config != nil {
		out.CurrentContext = r.config.CurrentContext
	}
	for _, c := range r.changes {
		out.Changes = append(out.Changes, changeJSON{
			c.Action, c.Context, newIdentityJSON(c.ID, c.Identity), c.Server, c.Claim.Key, c.Claim.Address, c.Parts, newProblemJSON(c.Err),
		})
	}
	statuses := map[cluster.Status]string{cluster.Failed: "failed", cluster.Partial: "partial", cluster.Complete: "complete"}
	for _, s := range r.sources {
		status := statuses[s.Status]
		if s.IsUnapplied {
			status = "unapplied"
		}
		out.Sources = append(out.Sources, sourceJSON{s.Name, s.Source.Key, status, s.Planned, newProblemJSON(s.Err)})
	}
	for _, w := range r.warnings {
		out.Warnings = append(out.Warnings, *newProblemJSON(w))
	}
	return out
}
