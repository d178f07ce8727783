package check

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// This file finds the providers that reach another cluster than their state is of.

// object is one that a provider had at the last apply.
type object struct {
	address string
	fate    fate
	// mayBeAnothers is set if the plan does not say which of several providers has it.
	mayBeAnothers bool
}

// fate is what the refresh has found of an object.
type fate int

const (
	// kept has the uid that it had.
	kept fate = iota
	// namesake has another uid, so it is another object of the same name.
	namesake
	// vanished was not found.
	vanished
	// withoutUID still exists, and nothing tells whether it is the same.
	withoutUID
	// notRefreshed is left out of the plan, as by -target.
	notRefreshed
)

func fateOf(before, after tfstate.Resource) fate {
	switch {
	case after.Address == "":
		return vanished
	case uidOf(before) == "" || uidOf(after) == "":
		return withoutUID
	case uidOf(before) != uidOf(after):
		return namesake
	default:
		return kept
	}
}

func uidOf(r tfstate.Resource) string {
	if r.Type == "kustomization_resource" {
		return r.Attributes.Get("id").Text()
	}
	// A kubectl_manifest keeps the uid that it was made with, and has today's beside it.
	return cmp.Or(
		r.Attributes.Get("metadata.0.uid").Text(),
		r.Attributes.Get("metadata.uid").Text(),
		r.Attributes.Get("live_uid").Text(),
		r.Attributes.Get("uid").Text(),
		r.Attributes.Get("object").Dynamic().Get("metadata.uid").Text(),
	)
}

// isLasting reports whether a resource is an object that stays until Terraform removes it.
func isLasting(r tfstate.Resource) bool {
	kind := kindOf(r)
	if kind == "Job" || kind == "Pod" {
		return false
	}
	name := strings.TrimSuffix(strings.TrimPrefix(r.Type, "kubernetes_"), "_v1")
	return !slices.Contains([]string{"job", "pod", "token_request", "certificate_signing_request", "argocd_account_token", "argocd_project_token"}, name)
}

func kindOf(r tfstate.Resource) string {
	manifest := r.Attributes.Get("manifest")
	// A kustomization_resource has its manifest as a text of JSON.
	var decoded struct{ Kind string }
	if json.Unmarshal([]byte(manifest.Text()), &decoded) == nil {
		return decoded.Kind
	}
	return cmp.Or(r.Attributes.Get("kind").Text(), manifest.Dynamic().Get("kind").Text())
}

func (c *checker) checkMove(u *use) {
	const allowIt = "if the move is meant, or the cluster was rebuilt, pass --allow moved"
	const checkInputs = "check that the variables, the backend and the workspace are of one environment"
	byFate := map[fate]int{}
	hasItsOwn := slices.ContainsFunc(u.objects, func(o object) bool { return !o.mayBeAnothers })
	for _, o := range u.objects {
		// An object that may be in another cluster must not speak for the provider's own.
		if !o.mayBeAnothers || !hasItsOwn {
			byFate[o.fate]++
		}
	}
	former, hasLeft := c.history.LeftCluster(u.Provider)

	switch {
	case areAllGone(byFate):
		c.stop(Moved, u.At, problem.New("%s has moved: in %s, %s", u.Address, describe(u.target), describeFates(byFate)).Try(checkInputs, allowIt))
	case hasLeft:
		c.stop(Moved, u.At, problem.New("%s has moved: the state is of %s, and the code now reaches %s", u.Address, describeFormer(former), describe(u.target)).
			Try(checkInputs, allowIt))
	case c.plan == nil:
		c.leaveUnchecked("whether the objects of %s are in that cluster: it takes a plan to see that", u.Address)
	case c.plan.HidesDrift && len(u.objects) > 0:
		c.leaveUnchecked("whether %s has moved: the JSON of a -destroy plan does not tell, and the saved plan does", u.Address)
	case byFate[kept] == 0 && byFate[notRefreshed] > 0:
		c.leaveUnchecked("whether %s has moved: the plan covers only some of its objects, and has found none of them with the uid that it had", u.Address)
	case byFate[kept] == 0 && byFate[withoutUID] > 0:
		c.leaveUnchecked("whether %s has moved: its objects that still exist have no uid, and may be namesakes", u.Address)
	case len(u.objects) > 0 && !slices.ContainsFunc(u.objects, func(o object) bool { return c.plan.Drifted[o.address] }):
		// No plan says whether it was refreshed. One that has found any drift was.
		c.leaveUnchecked("whether %s has moved, if the plan was made with -refresh=false: no object differs from the last apply", u.Address)
	}
}

// areAllGone reports whether the refresh has found none of a provider's objects as they were.
func areAllGone(byFate map[fate]int) bool {
	if byFate[kept] > 0 || byFate[notRefreshed] > 0 {
		return false
	}
	// An object without a uid may be a namesake too, so it cannot speak against one that is.
	if byFate[namesake] > 0 {
		return true
	}
	return byFate[vanished] > 0 && byFate[withoutUID] == 0
}

func describeFates(byFate map[fate]int) string {
	var parts []string
	if n := byFate[vanished]; n > 0 {
		parts = append(parts, fmt.Sprintf("%d not there", n))
	}
	if n := byFate[namesake]; n > 0 {
		parts = append(parts, fmt.Sprintf("%d with another uid", n))
	}
	return "the refresh found none of the objects of its state (" + strings.Join(parts, ", ") + ")"
}

// describeFormer names no server, since the one in a state may be sensitive.
func describeFormer(former wiring.Cluster) string {
	if former.Context != nil {
		return cmp.Or(former.ID(), former.Name, former.Context.Name)
	}
	return cmp.Or(former.ID(), former.Name, "another cluster")
}
