package cli

import (
	"github.com/tfctx/kubectl-tfctx/internal/plan"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/syncer"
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
	return identityJSON{ID: id, Platform: i.Platform, Cluster: i.Name, Region: i.Region, Account: i.Account, Group: i.Group}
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

func newReportJSON(r syncer.Result) reportJSON {
	out := reportJSON{Kubeconfig: r.Kubeconfig, DryRun: r.DryRun, Changes: []changeJSON{}, Sources: []sourceJSON{}, Warnings: []problemJSON{}}
	if r.Config != nil {
		out.CurrentContext = r.Config.CurrentContext
	}
	for _, c := range r.Changes {
		out.Changes = append(out.Changes, changeJSON{
			Action:       c.Action,
			Context:      c.Context,
			identityJSON: newIdentityJSON(c.ID, c.Identity),
			Server:       c.Server,
			Source:       c.Claim.Key,
			Address:      c.Claim.Address,
			Changed:      c.Parts,
			Error:        newProblemJSON(c.Err),
		})
	}
	statuses := map[cluster.Status]string{cluster.Failed: "failed", cluster.Partial: "partial", cluster.Complete: "complete"}
	for _, s := range r.Sources {
		status := statuses[s.Status]
		if s.IsUnapplied {
			status = "unapplied"
		}
		out.Sources = append(out.Sources, sourceJSON{Path: s.Name, Key: s.Key(), Status: status, Planned: s.Planned, Error: newProblemJSON(s.Err)})
	}
	for _, w := range r.Warnings {
		out.Warnings = append(out.Warnings, *newProblemJSON(w))
	}
	return out
}
