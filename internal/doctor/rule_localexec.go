package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfctx/kubectl-tfctx/internal/hcledit"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

func localExecContext(w *wiring.Wiring) []Finding {
	if len(w.Faults()) > 0 {
		return nil
	}
	hasProvisioner := func(_ *tfeval.Module, b *tfconfig.Block) bool { return b.Type == "resource" && b.Has("provisioner") }
	resources := slices.Collect(w.Root.Resources(hasProvisioner))
	runs := map[*tfeval.Resource][]wiring.LocalExec{}
	switchesOnCreate := func(run wiring.LocalExec) bool { return run.Script.SwitchesContext && !run.IsOnDestroy }
	var switchers []*tfeval.Resource
	for _, r := range resources {
		runs[r] = wiring.LocalExecsOf(r)
		if slices.ContainsFunc(runs[r], switchesOnCreate) {
			switchers = append(switchers, r)
		}
	}

	// A cluster on this machine makes its own context current.
	isLocalCluster := func(_ *tfeval.Module, b *tfconfig.Block) bool {
		return b.Type == "resource" && slices.Contains([]string{"kind_cluster", "k3d_cluster", "minikube_cluster"}, b.Labels[0])
	}
	switchers = slices.AppendSeq(switchers, w.Root.Resources(isLocalCluster))

	afterSwitch := tfeval.After(switchers...)
	var all []Finding
	for _, r := range resources {
		// A resource that waits for a switch finds that context current, though not when it is destroyed.
		isChosenBefore := afterSwitch.Includes(r) && !slices.ContainsFunc(runs[r], switchesOnCreate)
		all = append(all, unpinnedProvisioners(r, runs[r], isChosenBefore)...)
	}
	return all
}

// unpinnedProvisioners reports those of a resource that run before any of them has chosen a context.
func unpinnedProvisioners(r *tfeval.Resource, runs []wiring.LocalExec, isChosenOnCreate bool) []Finding {
	var all []Finding
	isChosenOnDestroy := false
	for _, run := range runs {
		isChosen := &isChosenOnCreate
		if run.IsOnDestroy {
			isChosen = &isChosenOnDestroy
		}
		if len(run.Script.Unpinned) > 0 && !*isChosen {
			all = append(all, unpinnedProvisioner(r, run))
		}
		*isChosen = *isChosen || run.Script.ChoosesContext
	}
	return all
}

func unpinnedProvisioner(r *tfeval.Resource, run wiring.LocalExec) Finding {
	call := run.Script.Unpinned[0]
	f := Finding{
		Severity:  Warning,
		at:        run.Block.At,
		around:    []hcl.Range{run.Block.At, r.Block.At},
		Subject:   r.Block.Address(),
		Message:   fmt.Sprintf("A provisioner of %s runs %s %s with no context or kubeconfig, so it goes to whichever context is current.", r.Address, call.Program, call.Subcommand),
		Terraform: "no error; the apply succeeds, and the objects are missing from the cluster that you look at",
		Advice:    fmt.Sprintf("Give the command %s, or put a resource in its place.", call.ContextFlag()),
		mend:      func(x *patch) { x.pinCommands(r, run) },
	}
	if command := run.Block.Arguments["command"]; command.Expr != nil {
		f.at = command.At
	}
	if !r.Certain {
		f.Severity = Note
	}
	return f
}

// safeInCommand matches a name that needs no quotes in a shell or in HCL.
var safeInCommand = pattern(`^\w[\w.:/@+-]*$`)

// pinCommands gives each call the chosen context. A program's name is found in the
// source by counting, so it has to be there just as often as in the command.
func (x *patch) pinCommands(r *tfeval.Resource, run wiring.LocalExec) {
	name := x.chosenContext(r.Module, "")
	if !safeInCommand().MatchString(name) {
		x.leave("the context's name needs quotes in a command, so add it by hand")
	}
	command := run.Block.Arguments["command"]
	f := x.open(command.At)
	source := string(command.Source)
	if f == nil || f.Text(hcledit.SpanOf(command.Expr.Range())) != source {
		x.leave(notWrittenOut)
		return
	}
	for _, call := range run.Script.Unpinned {
		pieces := strings.SplitAfter(source, call.Program)
		isWrittenOut := call.End >= 0 && strings.HasSuffix(run.Command[:call.End], call.Program)
		if !isWrittenOut || len(pieces)-1 != strings.Count(run.Command, call.Program) {
			x.leave(notWrittenOut)
			return
		}
		before := strings.Join(pieces[:strings.Count(run.Command[:call.End], call.Program)], "")
		if !strings.HasPrefix(source[len(before):], " ") {
			x.leave(notWrittenOut)
		}
		x.add(f.Insert(command.Expr.Range().Start.Byte+len(before), " "+call.ContextFlag()+" "+name))
	}
}
