package status

import (
	"cmp"
	"errors"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/kube"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// These types are the JSON that scripts read. Keys are only ever added.

// Report is the outcome.
type Report struct {
	// Verdict is Agree, Disagree or, if too little could be checked, Unknown.
	Verdict Verdict `json:"verdict"`
	Summary string  `json:"summary"`
	// Problems has the gravest first.
	Problems       []Problem `json:"problems"`
	Unchecked      []Problem `json:"unchecked"`
	CurrentContext string    `json:"currentContext"`
	Providers      []Party   `json:"providers"`
	Contexts       []*Probe  `json:"contexts"`
	Objects        []*Object `json:"objects"`
}

// Verdict is the one word for a report.
type Verdict string

// The verdicts.
const (
	Agree    Verdict = "agree"
	Disagree Verdict = "disagree"
	Unknown  Verdict = "unknown"
)

// Cause is the kind of a problem.
type Cause string

// The causes, the gravest first: each may explain those after it.
const (
	ClusterGone      Cause = "cluster-gone"
	ClusterNotReady  Cause = "cluster-not-ready"
	ContextStale     Cause = "context-stale"
	Unconfigured     Cause = "provider-unconfigured"
	ProviderError    Cause = "provider-error"
	Unreachable      Cause = "unreachable"
	ProviderFails    Cause = "provider-cannot-log-in"
	ObjectsElsewhere Cause = "objects-elsewhere"
	Namesakes        Cause = "objects-are-namesakes"
	ObjectsMissing   Cause = "objects-missing"
	OtherContext     Cause = "kubectl-elsewhere"
	NoNode           Cause = "daemonset-without-nodes"
	ConsoleBlind     Cause = "console-without-access"
)

func causes() []Cause {
	return []Cause{
		ClusterGone, ClusterNotReady, ContextStale, Unconfigured, ProviderError, Unreachable, ProviderFails,
		ObjectsElsewhere, Namesakes, ObjectsMissing, OtherContext, NoNode, ConsoleBlind,
	}
}

// Problem is a disagreement or, with no cause, something that could not be checked.
type Problem struct {
	Cause   Cause    `json:"cause,omitempty"`
	Message string   `json:"message"`
	Remedy  []string `json:"remedy,omitempty"`

	// about is the context whose probe has found it, or nil.
	about *Probe
	// isWaived is set for what the user has asked not to check.
	isWaived bool
}

// IsComplete reports whether all was checked that the user wanted checked.
func (r *Report) IsComplete() bool {
	return r.Verdict != Unknown && !slices.ContainsFunc(r.Unchecked, func(p Problem) bool { return !p.isWaived })
}

func (r *Report) addProblem(cause Cause, err error) {
	r.Problems = append(r.Problems, Problem{Cause: cause, Message: err.Error(), Remedy: problem.Remedy(err)})
}

// addUnchecked notes something that could not be checked, unless that has been noted.
func (r *Report) addUnchecked(err error) {
	isRepeat := slices.ContainsFunc(r.Unchecked, func(p Problem) bool { return p.Message == err.Error() })
	if !isRepeat {
		r.Unchecked = append(r.Unchecked, Problem{Message: err.Error(), Remedy: problem.Remedy(err), isWaived: errors.Is(err, errNotAsked)})
	}
}

// conclude sets the verdict. It takes a sentence that says who is known to agree, or "".
func (r *Report) conclude(agreement string) {
	slices.SortStableFunc(r.Problems, func(a, b Problem) int {
		return cmp.Compare(slices.Index(causes(), a.Cause), slices.Index(causes(), b.Cause))
	})
	switch {
	case len(r.Problems) > 0:
		r.Verdict = Disagree
		r.Summary = r.Problems[0].Message
	case agreement == "":
		r.Verdict = Unknown
		r.Summary = "too little could be checked to say"
	case len(r.Unchecked) > 0:
		r.Verdict = Agree
		r.Summary = agreement + ", as far as could be checked"
	default:
		r.Verdict = Agree
		r.Summary = agreement
	}
}

func newReport(current string) *Report {
	return &Report{CurrentContext: current, Problems: []Problem{}, Unchecked: []Problem{}, Providers: []Party{}, Contexts: []*Probe{}, Objects: []*Object{}}
}

// Party is a provider or, in a root that has none, a cluster that it makes.
type Party struct {
	Address string `json:"address"`
	Cluster string `json:"cluster,omitempty"`
	Server  string `json:"server,omitempty"`
	// Context is the user's for that cluster, and Note says why there is none or what it follows.
	Context string `json:"context,omitempty"`
	Note    string `json:"note,omitempty"`

	// Login says how a provider's own connection has fared, if its cluster is known.
	Login LoginState `json:"login,omitempty"`

	// provider is nil for a cluster that the stack makes.
	provider   *wiring.Provider
	identity   cluster.Identity
	isOutdated bool
	// hasProblem is set once the provider is known not to work, and isInDoubt if it probably does not.
	hasProblem, isInDoubt bool
}

// LoginState is one word for a provider's own connection.
type LoginState string

// The states.
const (
	LoginWorks      LoginState = "works"
	LoginFails      LoginState = "fails"
	LoginNotChecked LoginState = "not-checked"
)

// Probe is what a context's server, and its cloud, say.
type Probe struct {
	Context  string           `json:"name"`
	ID       string           `json:"id,omitempty"`
	Platform cluster.Platform `json:"platform,omitempty"`
	Cluster  string           `json:"cluster,omitempty"`
	Account  string           `json:"account,omitempty"`
	Server   string           `json:"server"`
	Console  string           `json:"console,omitempty"`

	Reachable  bool      `json:"reachable"`
	FailedStep kube.Step `json:"failedStep,omitempty"`
	Version    string    `json:"version,omitempty"`
	User       string    `json:"user,omitempty"`
	Groups     []string  `json:"groups,omitempty"`

	Cloud         Cloud          `json:"cloud"`
	ConsoleAccess *ConsoleAccess `json:"consoleAccess,omitempty"`

	of *contexts.Context
	// uid is the cluster's own, if it could be read.
	uid    string
	client *kube.Client
	// err is the failed step's, and cloudErr says why the cloud's state is not "matches".
	err, cloudErr error
}

// Cloud is what the cloud's API says of a cluster.
type Cloud struct {
	State  CloudState `json:"state"`
	Server string     `json:"server,omitempty"`
	// Differs has "server" and "CA", if the context's are not the cloud's.
	Differs []string `json:"differs,omitempty"`
}

// CloudState is one word for it.
type CloudState string

// The states. None is for a cluster that is in no cloud that can be asked.
const (
	Matches    CloudState = "matches"
	Differs    CloudState = "differs"
	Gone       CloudState = "gone"
	NotReady   CloudState = "not-ready"
	NotChecked CloudState = "not-checked"
	None       CloudState = "none"
)
