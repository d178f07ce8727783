package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/stackmap"
)

// These types are the JSON that scripts read. Keys are only ever added.

type mapJSON struct {
	Stacks []stackJSON `json:"stacks"`
}

type stackJSON struct {
	Path      string      `json:"path"`
	Env       string      `json:"env,omitempty"`
	State     string      `json:"state,omitempty"`
	Makes     []madeJSON  `json:"makes"`
	Reaches   []reachJSON `json:"reaches"`
	DependsOn []string    `json:"dependsOn"`
	Unchecked []string    `json:"unchecked"`

	VarFiles     []string `json:"varFiles,omitempty"`
	BackendFiles []string `json:"backendFiles,omitempty"`
	Workspace    string   `json:"workspace,omitempty"`
	Excluded     bool     `json:"excluded,omitempty"`
}

type madeJSON struct {
	Address string `json:"address"`
	identityJSON
	Server  string `json:"server,omitempty"`
	Context string `json:"context,omitempty"`
	Reason  string `json:"reason,omitempty"`
}

type reachJSON struct {
	Provider string `json:"provider"`
	targetJSON
	// MadeBy and MadeByEnv name the stack that makes the cluster.
	MadeBy    string `json:"madeBy,omitempty"`
	MadeByEnv string `json:"madeByEnv,omitempty"`
}

func newMapJSON(m *stackmap.Map) mapJSON {
	out := mapJSON{Stacks: []stackJSON{}}
	for _, s := range m.Stacks {
		out.Stacks = append(out.Stacks, newStackJSON(s))
	}
	return out
}

func newStackJSON(s *stackmap.Stack) stackJSON {
	out := stackJSON{
		Path:      s.Path,
		Env:       s.Env,
		State:     s.State,
		Makes:     []madeJSON{},
		Reaches:   []reachJSON{},
		DependsOn: []string{},
		Unchecked: append([]string{}, s.Unchecked...),
		VarFiles:  s.Pairing.VarFiles,
		Workspace: s.Pairing.Workspace,
		Excluded:  s.IsExcluded,
	}
	for _, item := range s.Pairing.BackendConfig {
		// A pair may hold a secret.
		if !strings.Contains(item, "=") {
			out.BackendFiles = append(out.BackendFiles, item)
		}
	}
	for _, made := range s.Makes {
		identity := newIdentityJSON(made.ID(), made.Identity)
		out.Makes = append(out.Makes, madeJSON{Address: made.Address, identityJSON: identity, Server: made.Server, Context: made.Context, Reason: made.Reason})
	}
	for _, reach := range s.Reaches {
		item := reachJSON{Provider: reach.Provider, targetJSON: newTargetJSON(reach.Target)}
		if c := reach.Cluster; c != nil && c.Maker != nil {
			item.MadeBy = c.Maker.Path
			item.MadeByEnv = c.Maker.Env
			item.Context = cmp.Or(item.Context, c.Context)
		}
		out.Reaches = append(out.Reaches, item)
	}
	for _, other := range s.DependsOn {
		if !slices.Contains(out.DependsOn, other.Path) {
			out.DependsOn = append(out.DependsOn, other.Path)
		}
	}
	return out
}
