package wiring

import (
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/provisioner"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

// LocalExec is one local-exec provisioner of a resource.
type LocalExec struct {
	// Block is the resource's own in JSON.
	Block *tfconfig.Block
	// Command has a stand-in for each part that is not known. It may hold secrets.
	Command string
	Script  provisioner.Script
	// IsOnDestroy is set if it runs when the resource is destroyed, and not when it is made.
	IsOnDestroy bool
}

// LocalExecsOf returns those of a resource, in order.
func LocalExecsOf(r *tfeval.Resource) []LocalExec {
	blocks := r.Block.Nested("provisioner")
	if len(blocks) == 0 && r.Block.Has("provisioner") {
		return localExecsInJSON(r)
	}
	var all []LocalExec
	bodies := r.Config.Get("provisioner").Items()
	for i, block := range blocks {
		if i < len(bodies) && slices.Equal(block.Labels, []string{"local-exec"}) {
			all = append(all, newLocalExec(block, bodies[i]))
		}
	}
	return all
}

// localExecsInJSON reads an object, or a list of them, with the provisioner's type as the key.
func localExecsInJSON(r *tfeval.Resource) []LocalExec {
	var all []LocalExec
	for _, byType := range oneOrMany(r.Config.Get("provisioner")) {
		for _, body := range oneOrMany(byType.Get("local-exec")) {
			run := newLocalExec(r.Block, body)
			run.IsOnDestroy = body.Get("when").Text() == "destroy"
			all = append(all, run)
		}
	}
	return all
}

func oneOrMany(v tfeval.Value) []tfeval.Value {
	if items := v.Items(); len(items) > 0 {
		return items
	}
	return []tfeval.Value{v}
}

func newLocalExec(block *tfconfig.Block, body tfeval.Value) LocalExec {
	source := string(block.Arguments["command"].Source)
	run := LocalExec{
		Block:       block,
		Command:     withStandIns(body.Get("command"), source),
		IsOnDestroy: strings.Contains(string(block.Arguments["when"].Source), "destroy"),
	}
	environment := body.Get("environment")
	if !environment.IsKnown() || !isPlainShell(body.Get("interpreter")) {
		return run
	}
	variables := map[string]string{}
	for _, name := range environment.Keys() {
		variables[name] = withStandIns(environment.Get(name), string(block.Arguments["environment"].Source))
	}
	run.Script = provisioner.Read(run.Command, variables)
	return run
}

// withStandIns returns a string's text, with a stand-in for each part that is not known.
func withStandIns(v tfeval.Value, source string) string {
	var text strings.Builder
	for _, part := range v.Parts() {
		switch {
		case part.IsKnown():
			text.WriteString(part.Text())
		case part.Gap.Optional:
			// A condition may well choose between a flag and none.
			text.WriteString(provisioner.UnknownText)
		case len(part.Origins) > 0:
			text.WriteString(provisioner.StandIn(part.Origins[0].Path))
		case strings.Contains(source, "${"+part.Gap.Reference+"}"):
			text.WriteString(provisioner.StandIn(part.Gap.Reference))
		default:
			// What has been done to the value on its way here is not known.
			text.WriteString(provisioner.UnknownText)
		}
	}
	return text.String()
}

// isPlainShell reports whether an interpreter is sure to run a command here, as a shell would, with no variables of its own.
func isPlainShell(interpreter tfeval.Value) bool {
	isShell := func(word tfeval.Value) bool {
		program := strings.ToLower(provisioner.ProgramName(word.Text()))
		return provisioner.IsShell(program) || slices.Contains([]string{"powershell", "pwsh", "cmd"}, program)
	}
	words := interpreter.Items()
	if len(words) > 0 && provisioner.ProgramName(words[0].Text()) == "env" {
		words = words[1:]
	}
	return interpreter.IsEmpty() || len(words) > 0 && isShell(words[0])
}

// IsWrittenByProvisioner reports whether one of a resource's provisioners is seen to write a kubeconfig at some path.
func (w *Wiring) IsWrittenByProvisioner(r *tfeval.Resource, kubeconfig string) bool {
	isOwnFile := strings.HasSuffix(kubeconfig, "/.kube/config")
	isSameFile := func(file string) bool { return w.Root.Path(file) == w.Root.Path(kubeconfig) }
	return slices.ContainsFunc(LocalExecsOf(r), func(run LocalExec) bool {
		writes := isOwnFile && run.Script.WritesDefault || slices.ContainsFunc(run.Script.Written, isSameFile)
		return writes && !run.IsOnDestroy
	})
}
