package stack

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfctx/kubectl-tfctx/internal/backend"
	"github.com/tfctx/kubectl-tfctx/internal/fifo"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/planfile"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/settings"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/internal/verbose"
	"github.com/tfctx/kubectl-tfctx/internal/workdir"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// Plan is what a stack that was opened from a plan has of it.
type Plan struct {
	*planfile.Plan
	planfile.States

	// Caveat, if it is not nil, says why JSON is checked without its code.
	Caveat error
	// home is the stack of the directory that the plan is applied in. That may have no code.
	home *Stack
}

// Plan returns nil unless the stack was opened from one.
func (s *Stack) Plan() *Plan { return s.plan }

// OpenPlan reads a plan from a file, or from standard input for "-". Its stack has the
// plan's variables and state. dir is the directory that it is applied in, or "" to look for that.
func (o *Opener) OpenPlan(location, dir string, r Request) (*Stack, error) {
	started := time.Now()
	read, err := o.readPlan(location)
	s := o.newStack(location, Memory, r)
	if location == stdinPath {
		s.Name = source.Stdin
	}
	o.Log.Record(verbose.Plan, started, s.Name, verbose.Outcome(err))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	}
	if read.IsErrored {
		return nil, problem.New("%s: planning failed, so it cannot be applied", s.Name).Try("mend what terraform plan has reported")
	}
	s.plan = &Plan{Plan: read}

	candidates := []string{dir}
	if dir == "" {
		candidates = slices.Compact([]string{filepath.Dir(location), "."})
	}
	var c *code
	if read.Code != nil {
		c = s.codeOfSavedPlan(candidates, dir != "")
	} else {
		c = s.codeOfShownPlan(candidates)
	}
	s.code = func() *code { return c }
	s.Dir = s.plan.home.Dir
	s.request.Env = ""
	if err := s.loadPlannedState(); err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	}
	return s, nil
}

func (o *Opener) readPlan(location string) (*planfile.Plan, error) {
	if location == stdinPath {
		return planfile.Read(o.Stdin)
	}
	file, err := fifo.Open(location)
	if err != nil {
		return nil, problem.New("%w", problem.OS(err)).Try("name a saved plan, its JSON, or a directory")
	}
	defer file.Close()
	return planfile.Read(file)
}

func (s *Stack) openHome(dir string) *Stack {
	r := s.request
	r.Offline = true
	return s.opener.Open(dir, r)
}

// likeliestHome returns the first directory that has any code, or else the first that
// belongs to a project, so that what that expects is not missed. It falls back on the last.
func (s *Stack) likeliestHome(candidates []string) string {
	hasProject := func(dir string) bool {
		// A file that cannot be read is reported when the stack's project is asked for.
		project, _ := settings.ReadProject(s.opener.Log, files.RealPath(dir))
		return project.Dir != ""
	}
	for _, isLikely := range []func(string) bool{s.opener.hasCode, hasProject} {
		if i := slices.IndexFunc(candidates, isLikely); i >= 0 {
			return candidates[i]
		}
	}
	return candidates[len(candidates)-1]
}

// codeOfSavedPlan puts the plan's own code at the first directory that has that code too. A provider's paths start there.
func (s *Stack) codeOfSavedPlan(candidates []string, isNamed bool) *code {
	i := slices.IndexFunc(candidates, s.plan.Code.IsFrom)
	dir := candidates[max(i, 0)]
	if i < 0 && !isNamed {
		// The code may have been edited since.
		dir = s.likeliestHome(candidates)
	}
	s.plan.home = s.openHome(dir)
	s.request.Workspace = cmp.Or(s.plan.Backend, &planfile.Backend{}).Workspace
	reader := s.plan.Code.At(dir, i >= 0 || isNamed)
	return &code{tree: s.newTree(reader, dir, filepath.Join(dir, planfile.DataDir))}
}

// codeOfShownPlan returns that of the first directory which fits, or else the little that the JSON has.
func (s *Stack) codeOfShownPlan(candidates []string) *code {
	for _, dir := range candidates {
		if !s.opener.hasCode(dir) {
			continue
		}
		home := s.openHome(dir)
		misfit := s.plan.Summary.Misfit(home.code().tree)
		if misfit == "" {
			s.plan.home = home
			s.plan.Caveat = nil
			s.request.Workspace = home.Workspace()
			return &code{tree: home.code().tree, standIns: home.code().standIns}
		}
		s.plan.Caveat = cmp.Or(s.plan.Caveat, fmt.Errorf("the code in %s is not the plan's: they differ in %s", dir, misfit))
	}
	s.plan.Caveat = cmp.Or(s.plan.Caveat, errors.New("the plan's code was not found"))

	dir := s.likeliestHome(candidates)
	s.plan.home = s.openHome(dir)
	text, references := s.plan.Summary.ProviderCode()
	c := &code{standIns: map[string]tfeval.Value{}}
	for word, reference := range references {
		c.standIns[word] = tfeval.Unknown(reference, "is not in the JSON, which has only literal values")
	}
	// The blocks are shown as being in the plan's file, and nothing else of the directory counts.
	hidden := map[string]bool{}
	for _, entry := range s.codeFiles.List(dir) {
		hidden[entry.Name()] = true
	}
	overlay := files.Overlay{Reader: s.codeFiles, Dir: dir, Texts: map[string][]byte{"providers_of_the_plan.tf": text}, Hidden: hidden}
	origin := func(string) tfconfig.Place { return tfconfig.Place{Path: s.Name, Line: 1} }
	c.tree = tfconfig.NewTreeOf(tfconfig.Layout{Files: overlay, Dir: dir, DataDir: dir, InitDir: dir, Origin: origin})
	return c
}

// loadPlannedState gives the stack the state that the apply starts from, without what that replaces.
func (s *Stack) loadPlannedState() error {
	states, err := s.plan.Plan.States(s.keepsType())
	if err != nil {
		return err
	}
	s.plan.States = states
	s.plan.addProviderKeys()
	isReplaced := map[string]bool{}
	for _, change := range s.plan.Changes {
		if change.Action == planfile.Replace {
			isReplaced[change.Address] = true
		}
	}
	lasting := slices.DeleteFunc(slices.Clone(states.Refreshed.Resources), func(r tfstate.Resource) bool { return isReplaced[r.Address] })
	s.heldState = &tfstate.State{Resources: lasting}
	return nil
}

// addProviderKeys asks the state which instance of a provider with for_each destroys an object, since the plan does not say.
func (p *Plan) addProviderKeys() {
	keyed := map[string]planfile.Provider{}
	for _, r := range p.Previous.Resources {
		provider, _ := planfile.ParseProvider(r.Provider)
		if provider.Key != "" {
			keyed[r.Address] = provider
		}
	}
	for i, change := range p.Changes {
		provider, hasKey := keyed[change.Address]
		if hasKey && change.Action == planfile.Delete && provider.Alias == change.Provider.Alias {
			p.Changes[i].Provider = provider
		}
	}
}

// plannedVariables returns the plan's. An ephemeral one is not in it, and is given again at the apply.
func (s *Stack) plannedVariables(tree *tfconfig.Tree) []tfeval.Assignment {
	isEphemeral := func(name string) bool {
		block := tree.Root.Named["var."+name]
		return block != nil && block.Has("ephemeral") && string(block.Arguments["ephemeral"].Source) != "false"
	}
	var all []tfeval.Assignment
	for name, value := range s.plan.Variables {
		if value.IsWhollyKnown() {
			all = append(all, tfeval.Assignment{Name: name, Expr: &hclsyntax.LiteralValueExpr{Val: value}})
		} else {
			all = append(all, unknownVariable(name, "is too large to be read from the plan"))
		}
	}
	for address := range tree.Root.Named {
		if name, isVariable := strings.CutPrefix(address, "var."); isVariable && isEphemeral(name) {
			all = append(all, unknownVariable(name, "is ephemeral, and is given only at the apply"))
		}
	}
	given := slices.Concat(s.environmentVariables(), s.requestVariables(tree))
	return append(all, slices.DeleteFunc(given, func(a tfeval.Assignment) bool { return !isEphemeral(a.Name) })...)
}

// plannedAddress returns that of the state which the apply will write, or "".
func (s *Stack) plannedAddress() string {
	planned := s.plan.Backend
	if planned == nil {
		// JSON does not tell, and its code does.
		address, _ := s.plan.home.Address()
		return address
	}
	if !planned.Settings.IsWhollyKnown() || planned.Settings.IsNull() || !planned.Settings.Type().IsObjectType() {
		return ""
	}
	config, err := backend.Evaluated{Type: planned.Type, Layers: []cty.Value{planned.Settings}, Dir: workdir.Root(s.Dir)}.Config()
	if err != nil || !backend.IsWorkspaceName(planned.Workspace) {
		return ""
	}
	b, err := s.opener.logins.Open(config, backend.Access{OnlyAddress: true})
	if err != nil {
		return ""
	}
	return b.Key(planned.Workspace)
}

// EffectiveEnv returns the environment that was asked for, or else the only one
// that has the stack's state. The state decides, since the variables may be the mistake.
func (s *Stack) EffectiveEnv() string {
	home := s
	address, _ := s.Address()
	if s.plan != nil {
		home = s.plan.home
		address = s.plannedAddress()
	}
	if home.Env() != "" || address == "" {
		return home.Env()
	}
	names := slices.DeleteFunc(home.EnvironmentNames(), func(name string) bool {
		other, _ := s.opener.Open(home.location, Request{Env: name, Offline: true}).Address()
		return other != address
	})
	if len(names) != 1 {
		return ""
	}
	return names[0]
}

// IsWorkspaceKnown reports whether anything says which workspace the stack is applied in.
func (s *Stack) IsWorkspaceKnown() bool { return s.plan == nil || s.request.Workspace != "" }
