package stack

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/backend"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/terragrunt"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

var errNoBackend = errors.New("it has no backend")

func (s *Stack) access() backend.Access {
	return backend.Access{AWSProfile: s.request.AWSProfile, TrustedHosts: s.request.TrustedHosts, OnlyAddress: s.request.Offline}
}

func (s *Stack) openBackend() (*backend.Backend, error) {
	if s.Kind == URL {
		started := time.Now()
		config, err := backend.URLConfig(s.location, !s.request.FromMark, s.request.BackendConfig)
		if err != nil {
			return nil, err
		}
		s.recordBackend(started, config)
		return s.opener.logins.Open(config, s.access())
	}
	if s.Kind != Directory {
		return nil, errNoBackend
	}

	if !backend.IsWorkspaceName(s.Workspace()) {
		return nil, problem.New("%.80q is not a workspace name", s.Workspace()).Try("check --workspace and TF_WORKSPACE, or select a workspace again")
	}
	direct, err := s.openDirectly()
	if !s.request.ByProgram {
		return direct, err
	}
	// The program may well read a backend that we cannot, but it reads only what init has chosen.
	dir, err := s.workdir()
	if err != nil {
		return nil, err
	}
	chosen, err := s.chosen()
	if err != nil {
		return nil, err
	}
	return backend.OpenByProgram(dir, slices.Concat(chosen.BackendConfig, s.request.BackendConfig), direct)
}

func (s *Stack) openDirectly() (*backend.Backend, error) {
	started := time.Now()
	config, err := s.backendConfig()
	if err != nil {
		return nil, err
	}
	s.recordBackend(started, config)
	b, err := s.opener.logins.Open(config, s.access())
	if err == nil {
		return b, nil
	}
	// A setting that is missing may only have been lost to a slip in the file.
	if faults := s.code().tree.Root.Errs; len(faults) > 0 {
		return nil, problem.New("%w", faults[0]).Try("mend the file")
	}
	return nil, err
}

func (s *Stack) backendConfig() (backend.Config, error) {
	if s.isUnit {
		return s.unitBackendConfig()
	}
	chosen, err := s.chosen()
	if err != nil {
		return backend.Config{}, err
	}
	if s.IsUndecided() && s.environments().ChooseState() {
		return backend.Config{}, s.undecidedError()
	}
	if chosen.StateErr != nil && len(s.request.BackendConfig) == 0 {
		return backend.Config{}, chosen.StateErr
	}
	// A root has no error here.
	dir, _ := s.workdir()
	return backend.DirConfig(dir, absoluteFiles(chosen.BackendConfig), s.request.BackendConfig)
}

// absoluteFiles makes the files among some -backend-config items independent of where they are looked for.
func absoluteFiles(items []string) []string {
	var all []string
	for _, item := range items {
		if !strings.Contains(item, "=") {
			item = files.RealPath(item)
		}
		all = append(all, item)
	}
	return all
}

// unitBackendConfig goes by what the unit's files say now. Its cache supplies only what they leave unknown.
func (s *Stack) unitBackendConfig() (backend.Config, error) {
	dir, notInitialised := s.workdir()
	evaluated, gap := s.evaluateUnitBackend()
	if faults := s.unit().Faults(); len(faults) > 0 {
		return backend.Config{}, problem.New("%w", s.shownFault(faults[0])).Try("mend the file")
	}
	if gap.Reason != "" && files.Exists(dir.BackendRecord()) {
		return backend.DirConfig(dir, nil, s.request.BackendConfig)
	}
	if gap.Reason != "" {
		return backend.Config{}, problem.New("its backend %w: %s", backend.ErrUnknownAddress, gap).Run("%s", dir.Command("init"))
	}

	evaluated.Dir = dir
	evaluated.Overrides = s.request.BackendConfig
	config, err := evaluated.Config()
	if err == nil && config.NeedsWorkdir() && notInitialised != nil {
		// Such a state is in the cache, and nowhere else.
		return config, problem.New("%w, so it has %w", notInitialised, ErrNoState)
	}
	return config, err
}

// evaluateUnitBackend lays the unit's remote_state over its code's backend block. The gap says why that cannot be done.
func (s *Stack) evaluateUnitBackend() (backend.Evaluated, tfeval.Gap) {
	unit := s.unit()
	state, hasRemoteState := s.remoteState()
	if gap, isBlind := unit.BlindSpot(); isBlind && !hasRemoteState {
		return backend.Evaluated{}, gap
	}
	init := unit.Arguments("init")
	if init.Gap.Reason != "" {
		return backend.Evaluated{}, init.Gap
	}
	e := backend.Evaluated{Type: backend.Local, Reasons: map[string]string{}, Role: unit.IAMRole().Text()}
	for _, flag := range init.Flags {
		if flag.Name == "backend-config" {
			e.Arguments = append(e.Arguments, flag.Value)
			e.HasPrivateParts = true
		}
	}

	if !state.IsGenerated {
		c := s.code()
		backendType, settings := tfeval.New(s.inputs(c)).BackendBlock()
		if backendType == "" && !hasRemoteState {
			return e, c.backendGap
		}
		e.HasPrivateParts = e.HasPrivateParts || c.hasPrivateText
		addLayer(&e, backendType, settings)
	}
	if hasRemoteState && !addLayer(&e, state.Backend.Text(), state.Config) {
		return e, cmp.Or(state.Backend.Gap, state.Config.Gap, tfeval.Gap{Reference: "remote_state", Reason: "has no backend or no config"})
	}
	return e, tfeval.Gap{}
}

// remoteState returns the unit's, unless Terragrunt leaves the code's own backend block in its place.
func (s *Stack) remoteState() (terragrunt.RemoteState, bool) {
	state, isThere := s.unit().RemoteState()
	if !state.MayBeSkipped {
		return state, isThere
	}
	// The block that we generate is empty, so one with settings is the code's own.
	_, settings := tfeval.New(s.inputs(s.code())).BackendBlock()
	if len(settings.Keys()) > 0 {
		return terragrunt.RemoteState{}, false
	}
	return state, true
}

// addLayer returns false unless the backend's type and the names of its settings are known.
func addLayer(e *backend.Evaluated, backendType string, settings tfeval.Value) bool {
	b, isKnown := tfeval.NewBackend(backendType, settings)
	if isKnown {
		addBackend(e, b)
	}
	return isKnown
}

func addBackend(e *backend.Evaluated, b tfeval.Backend) {
	e.Type = b.Type
	e.Layers = append(e.Layers, b.Settings)
	e.HasPrivateParts = e.HasPrivateParts || b.HasPrivateParts
	for name, gap := range b.Gaps {
		e.Reasons[name] = gap.String()
	}
}
