package status

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// fate is what has become of an object that is not in its provider's cluster.
type fate struct {
	// context is that of the provider's cluster, and foundIn that of the one which has the object.
	context, foundIn string
	// hasNamesake is set if the object was not found, and another has its name.
	hasNamesake bool
}

// reportLost gives one problem for all the objects that share a fate.
func (c *checker) reportLost(lost []*Object, searchedEverywhere bool) {
	var fates []fate
	objects := map[fate][]*Object{}
	for _, o := range lost {
		f := fate{context: o.Context, foundIn: o.FoundIn, hasNamesake: o.FoundIn == "" && o.State == Namesake}
		if objects[f] == nil {
			fates = append(fates, f)
		}
		objects[f] = append(objects[f], o)
	}

	var hint []string
	if !c.AllContexts {
		hint = []string{"to look in your other clusters, add --all-contexts"}
	} else if !searchedEverywhere {
		hint = []string{"it may be in a cluster that could not be searched"}
	}
	for _, f := range fates {
		switch {
		case f.foundIn != "":
			c.reportElsewhere(f, objects[f])
		case f.hasNamesake:
			c.reportNamesakes(f, objects[f], hint)
		default:
			c.reportMissing(f, objects[f], hint)
		}
	}
}

func (c *checker) reportElsewhere(f fate, objects []*Object) {
	subject := these(len(objects), "has its name", "have their names")
	if slices.ContainsFunc(objects, (*Object).hasUID) {
		subject = these(len(objects), "lives", "live")
	}
	err := problem.New("%s in %s; Terraform now reaches %s, and kubectl points at %s", subject, f.foundIn, f.context, cmp.Or(c.Current, "nothing")).
		Try("if that is the right cluster, point the provider back at it: kubectl tfctx hcl " + plain.Shell(f.foundIn)).
		Try("to hand them over, run in the root that reaches " + f.foundIn + ":").
		Try(importCommands("terraform import", objects)...).
		Try("and then drop them here:").
		Try(c.removeCommands(objects)...)
	c.report.addProblem(ObjectsElsewhere, err)
}

func (c *checker) reportNamesakes(f fate, objects []*Object, hint []string) {
	err := problem.New("%s only a namesake in %s, with another uid: made anew, or made in another cluster", these(len(objects), "has", "have"), f.context).
		Try(hint...).
		Try("to take the namesake over:").
		Try(c.removeCommands(objects)...).
		Try(importCommands(c.terraform+" import"+c.variableFlags, objects)...)
	c.report.addProblem(Namesakes, err)
}

func (c *checker) reportMissing(f fate, objects []*Object, hint []string) {
	err := problem.New("%s missing from %s: deleted by hand, or made in another cluster", these(len(objects), "is", "are"), f.context).
		Try(hint...).
		Try("if it was deleted, make it again: " + c.terraform + " apply" + c.variableFlags)
	c.report.addProblem(ObjectsMissing, err)
}

// argument quotes text from the state for a command, and keeps it from passing for a flag.
func argument(text string) string { return plain.Shell(strings.TrimLeft(text, "-")) }

func importCommands(command string, objects []*Object) []string {
	var lines []string
	for _, o := range objects {
		lines = append(lines, "  "+command+" "+argument(o.Address)+" "+argument(o.ImportID))
	}
	return lines
}

func (c *checker) removeCommands(objects []*Object) []string {
	lines := []string{"  " + c.terraform + " state pull > before-rm.tfstate"}
	for _, o := range objects {
		lines = append(lines, "  "+c.terraform+" state rm "+argument(o.Address))
	}
	return lines
}
