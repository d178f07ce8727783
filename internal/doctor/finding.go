package doctor

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfctx/kubectl-tfctx/internal/hcledit"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// Severity is how sure a finding is to do harm.
type Severity string

// The severities.
const (
	Note    Severity = "note"
	Warning Severity = "warning"
	Error   Severity = "error"
)

// Severities lists them, the least first.
func Severities() []Severity { return []Severity{Note, Warning, Error} }

// AtLeast compares severities.
func (s Severity) AtLeast(other Severity) bool { return s.level() >= other.level() }

func (s Severity) level() int { return slices.Index(Severities(), s) }

// Finding is one fault. Its JSON is read by scripts, so keys are only ever added.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	File     string   `json:"file"`
	Line     int      `json:"line"`
	// Root and Env name the stack that has the fault. Many may share one file.
	Root string `json:"root"`
	Env  string `json:"env,omitempty"`
	// Stacks names all that have it, once their findings have been merged.
	Stacks []string `json:"stacks,omitempty"`
	// Subject is the provider, resource or module call that has the fault, as its own file names it.
	Subject string `json:"-"`
	// Message says what is wrong, and Terraform says how that shows there.
	Message   string `json:"message"`
	Terraform string `json:"terraform,omitempty"`
	// Advice says what to do, and Fix is the HCL for it. The fix has its secrets
	// taken out, so it is for display, and must never be written to a file.
	Advice string `json:"advice"`
	Fix    string `json:"fix"`
	// Edits mend the fault in the files as they are now, and Caution says what else they bring about.
	Edits   []hcledit.Edit `json:"edits"`
	Caution string         `json:"caution,omitempty"`
	// Manual says, if there are no edits, what a person has to choose or do.
	Manual string `json:"manual,omitempty"`

	// at is the place that a provider's rule points at, if that is not the provider's block.
	at hcl.Range
	// mend makes the edits. It is nil if only a person can.
	mend func(*patch)
	// usesContext is set if the edits put in the context that the user has chosen.
	usesContext bool
	// around has the blocks that the place is in, where a comment silences it too.
	around []hcl.Range
	// providerIndex keeps the findings of one line in the order of their providers.
	providerIndex int
	// provider is the one that a provider's rule has found it in.
	provider *wiring.Provider
}

// Provider returns the one that has the fault, or nil.
func (f Finding) Provider() *wiring.Provider { return f.provider }
