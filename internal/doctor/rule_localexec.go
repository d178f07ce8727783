package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfctx/kubectl-tfctx/internal/hcledit"
	"github.com/tfctx/kubectl-tfctx/internal/provisioner"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// localExec is one local-exec provisioner of a resource.
type localExec struct {
	// block is the resource's own in JSON.
	block *tfconfig.Block
	// command has a stand-in for each part that is not known. It may hold secrets.
	command string
	script  provisioner.Script
	// isOnDestroy is set if it runs at another time than those that are not.
	isOnDestroy bool
}

func localExecsOf(r *tfeval.Resource) []localExec {
	var all []localExec
	bodies := r.Config.Get("provisioner").Items()
	blocks := r.Block.Nested("provisioner")
	if len(blocks) == 0 && r.Block.Has("provisioner") {
		// JSON has an object for each, or one for all, with the type as the key.
		for _, body := range append(bodies, r.Config.Get("provisioner"))[:max(len(bodies), 1)] {
			all = append(all, newLocalExec(r.Block, body.Get("local-exec")))
		}
	}
	for i, block := range blocks {
		if i < len(bodies) && slices.Equal(block.Labels, []string{"local-exec"}) {
			all = append(all, newLocalExec(block, bodies[i]))
		}
	}
	return all
}

func newLocalExec(block *tfconfig.Block, body tfeval.Value) localExec {
	run := localExec{block: block, isOnDestroy: strings.Contains(string(block.Arguments["when"].Source), "destroy")}
	for _, part := range body.Get("command").Parts() {
		switch {
		case part.IsKnown():
			run.command += part.Text()
		case len(part.Origins) > 0:
			run.command += provisioner.StandIn(part.Origins[0].Path)
		default:
			run.command += provisioner.StandIn(part.Gap.Reference)
		}
	}

	interpreter := body.Get("interpreter")
	isShell := func(word tfeval.Value) bool {
		program := strings.ToLower(provisioner.ProgramName(word.Text()))
		return provisioner.IsShell(program) || slices.Contains([]string{"powershell", "pwsh", "cmd"}, program)
	}
	environment := body.Get("environment")
	if environment.IsKnown() && (interpreter.IsEmpty() || slices.ContainsFunc(interpreter.Items(), isShell)) {
		run.script = provisioner.Read(run.command, environment.Keys())
	}
	return run
}

func localExecContext(w *wiring.Wiring) []Finding {
	if len(w.Faults()) > 0 {
		return nil
	}
	hasProvisioner := func(_ *tfeval.Module, b *tfconfig.Block) bool { return b.Type == "resource" && b.Has("provisioner") }
	resources := slices.Collect(w.Root.Resources(hasProvisioner))
	runs := map[*tfeval.Resource][]localExec{}
	var choosers []*tfeval.Resource
	for _, r := range resources {
		runs[r] = localExecsOf(r)
		if slices.ContainsFunc(runs[r], func(run localExec) bool { return run.script.Fetches && !run.isOnDestroy }) {
			choosers = append(choosers, r)
		}
	}

	// What comes after a vendor's command has fetched a kubeconfig finds that context current.
	afterChoosers := tfeval.After(choosers...)
	var all []Finding
	for _, r := range resources {
		isChosen := map[bool]bool{false: !slices.Contains(choosers, r) && afterChoosers.Includes(r)}
		for _, run := range runs[r] {
			if len(run.script.Unpinned) > 0 && !isChosen[run.isOnDestroy] {
				all = append(all, unpinnedProvisioner(r, run))
			}
			isChosen[run.isOnDestroy] = isChosen[run.isOnDestroy] || run.script.ChoosesContext
		}
	}
	return all
}

func unpinnedProvisioner(r *tfeval.Resource, run localExec) Finding {
	call := run.script.Unpinned[0]
	f := Finding{
		Severity:  Warning,
		at:        run.block.At,
		around:    []hcl.Range{run.block.At, r.Block.At},
		Subject:   r.Block.Address(),
		Message:   fmt.Sprintf("A provisioner of %s runs %s %s with no context or kubeconfig, so it goes to whichever context is current.", r.Address, call.Program, call.Subcommand),
		Terraform: "no error; the apply succeeds, and the objects are missing from the cluster that you look at",
		Advice:    fmt.Sprintf("Give the command %s, or put a resource in its place.", call.ContextFlag()),
		mend:      func(x *patch) { x.pinCommands(r, run) },
	}
	if command := run.block.Arguments["command"]; command.Expr != nil {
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
func (x *patch) pinCommands(r *tfeval.Resource, run localExec) {
	name := x.chosenContext(r.Module, "")
	if !safeInCommand().MatchString(name) {
		x.leave("the context's name needs quotes in a command, so add it by hand")
	}
	command := run.block.Arguments["command"]
	f := x.open(command.At)
	source := string(command.Source)
	if f == nil || f.Text(hcledit.SpanOf(command.Expr.Range())) != source {
		x.leave(notWrittenOut)
		return
	}
	for _, call := range run.script.Unpinned {
		pieces := strings.SplitAfter(source, call.Program)
		isWrittenOut := call.End >= 0 && strings.HasSuffix(run.command[:call.End], call.Program)
		if !isWrittenOut || len(pieces)-1 != strings.Count(run.command, call.Program) {
			x.leave(notWrittenOut)
			return
		}
		before := strings.Join(pieces[:strings.Count(run.command[:call.End], call.Program)], "")
		if !strings.HasPrefix(source[len(before):], " ") {
			x.leave(notWrittenOut)
		}
		x.add(f.Insert(command.Expr.Range().Start.Byte+len(before), " "+call.ContextFlag()+" "+name))
	}
}
