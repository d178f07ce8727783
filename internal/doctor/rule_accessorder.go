package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

func accessOrder(p *wiring.Provider) []Finding {
	made := needsAccessEntry(p)
	if made == nil {
		return nil
	}
	policies := policiesOfCaller(p, accessResources(p.Wiring, made, "aws_eks_access_policy_association"))
	order := tfeval.After(policies...)
	early := slices.DeleteFunc(objectsOf(p), order.Includes)
	if len(policies) == 0 || len(early) == 0 {
		return nil
	}

	var addresses []string
	for _, object := range early {
		addresses = append(addresses, object.Address)
	}
	waits := waitsToAdd(early, policies)
	var fixes []string
	for _, w := range waits {
		fixes = append(fixes, blockWith(w.block, "depends_on = "+w.dependsOn()))
	}
	f := Finding{
		Severity: Warning,
		at:       wiring.PlaceInRoot(early[0]),
		Message: fmt.Sprintf("Nothing makes %s wait for %s, which admits the caller. An apply may get there first, and a destroy may take the access away first.",
			problem.All(addresses), withoutIndexes(policies[0].Address)),
		Terraform: "Unauthorized, on some runs",
		Advice:    "Add depends_on.",
		Fix:       strings.Join(fixes, "\n"),
	}
	f.mend = func(x *patch) {
		for _, w := range waits {
			x.addWait(w)
		}
	}
	return []Finding{f}
}

// policiesOfCaller returns those that are sure to be for whoever the provider logs in as or, if none is, those that may be.
func policiesOfCaller(p *wiring.Provider, all []*tfeval.Resource) []*tfeval.Resource {
	login, _ := p.Login()
	role := login.Options.AWSRoleARN
	var sure, possible []*tfeval.Resource
	for _, policy := range all {
		// A policy that only lets its holder read cannot be the one that the objects are made by.
		if strings.HasSuffix(policy.Config.Get("policy_arn").Text(), "ViewPolicy") {
			continue
		}
		principal := policy.Config.Get("principal_arn")
		isOfSession := slices.ContainsFunc(principal.Origins, func(o tfeval.Origin) bool {
			return o.Type() == "aws_iam_session_context" || o.Type() == "aws_caller_identity" && o.Path == "arn"
		})
		isOtherRole := strings.HasPrefix(role, "arn:") && principal.Text() != "" && principal.Text() != role
		isOfRole := role != "" && principal.Text() == role
		switch {
		case isOfRole || role == "" && isOfSession:
			sure = append(sure, policy)
		case !isOtherRole:
			possible = append(possible, policy)
		}
	}
	if len(sure) > 0 {
		return sure
	}
	return possible
}

// wait is a depends_on that a resource or a module's call lacks.
type wait struct {
	block *tfconfig.Block
	// awaited has addresses in the same module.
	awaited []string
	// obstacle says why adding it would do harm, or is "".
	obstacle string
}

func (w wait) dependsOn() string {
	items := strings.Join(w.awaited, ", ")
	if old := w.block.Arguments["depends_on"]; old.Expr != nil {
		return appendToList(string(old.Source), items)
	}
	return "[" + items + "]"
}

// waitsToAdd orders each object after the policies, in the nearest module that has both.
func waitsToAdd(objects, policies []*tfeval.Resource) []wait {
	var waits []wait
	isDone := map[*tfconfig.Block]bool{}
	for _, object := range objects {
		shared := object.Module
		for slices.ContainsFunc(policies, func(policy *tfeval.Resource) bool { return !shared.Contains(policy.Module) }) {
			shared = shared.Parent
		}
		w := wait{block: blockIn(shared, object)}
		if isDone[w.block] {
			continue
		}
		isDone[w.block] = true
		for _, policy := range policies {
			if address := blockIn(shared, policy).Address(); !slices.Contains(w.awaited, address) {
				w.awaited = append(w.awaited, address)
			}
		}
		if shared.WouldWaitInCircle(w.block.Address(), w.awaited) {
			w.obstacle = "the access waits for " + w.block.Address() + " in turn, so choose another order"
		}
		waits = append(waits, w)
	}
	return waits
}

// blockIn returns a resource's own block, or else the call by which one of the modules above leads to it.
func blockIn(m *tfeval.Module, r *tfeval.Resource) *tfconfig.Block {
	block := r.Block
	for inner := r.Module; inner != m; inner = inner.Parent {
		block = inner.Call
	}
	return block
}

func (x *patch) addWait(w wait) {
	x.leave(w.obstacle)
	changed := copyBlock(w.block)
	if w.block.Has("depends_on") {
		changed.set("depends_on", w.dependsOn())
	} else {
		// By custom it goes last, after a blank line.
		changed.children = append(changed.children, &node{name: "depends_on", value: w.dependsOn()})
	}
	x.changeBlock(w.block, changed)
	if w.block.Type == "module" {
		x.caution = "depends_on puts off the data sources of " + w.block.Address() + " whenever the access has a change pending"
	}
}
