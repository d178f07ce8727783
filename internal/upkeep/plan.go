package upkeep

import (
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
)

// Kind is the list of the kubeconfig that an entry is in.
type Kind string

// The kinds of entry.
const (
	Context Kind = "context"
	Cluster Kind = "cluster"
	User    Kind = "user"
)

// Entry is a context, a cluster or a user.
type Entry struct {
	Kind Kind
	Name string
}

// String returns the word by which clean takes the entry.
func (e Entry) String() string {
	if e.Kind == Context {
		return e.Name
	}
	return string(e.Kind) + "/" + e.Name
}

// Reason is why an entry is to go.
type Reason string

// The reasons. An Orphaned entry is used only by contexts that go.
const (
	Gone      Reason = "cluster-gone"
	NoCluster Reason = "cluster-missing"
	Duplicate Reason = "duplicate"
	Unused    Reason = "unused"
	Orphaned  Reason = "orphaned"
	Named     Reason = "named"
)

// Item is an entry that is to go, with the evidence.
type Item struct {
	Entry

	Reason   Reason
	Evidence string
	// DuplicateOf is the synced context that makes this one needless.
	DuplicateOf string
}

// Unchecked is one reason why it is not known whether some contexts' clusters exist.
type Unchecked struct {
	Contexts []string
	Err      error
}

// Plan is what clean shows before it removes anything.
type Plan struct {
	// Remove has each context, followed by the entries that go with it, and then the unused entries.
	Remove []Item
	// Kept are dead, but hold inline keys, and so go only when they are named.
	Kept      []Item
	Unchecked []Unchecked
	// Cloudless counts the contexts whose clusters are in no cloud that could be asked.
	Cloudless int
	Warnings  []error

	store kubeconfig.Store
	// set and hidden are the kubeconfig as it was when the plan was made.
	set    *contexts.Set
	hidden hiddenContexts
}

// Current returns the context that was current when the plan was made.
func (p *Plan) Current() string { return p.set.Config.CurrentContext }

func newPlan(store kubeconfig.Store) (*Plan, error) {
	set, err := contexts.Load(store)
	if err != nil {
		return nil, err
	}
	hidden, err := loadHidden(store, set.Config)
	if err != nil {
		return nil, err
	}
	return &Plan{store: store, set: set, hidden: hidden}, nil
}

// FindNamed plans to remove some contexts, with the entries that only they use.
// A word may also be user/NAME or cluster/NAME, for an entry that no remaining context uses.
func FindNamed(store kubeconfig.Store, words []string) (*Plan, error) {
	p, err := newPlan(store)
	if err != nil {
		return nil, err
	}
	var named []Item
	var others []string
	for _, word := range slices.Compact(slices.Sorted(slices.Values(words))) {
		if p.set.Named(word) != nil {
			named = append(named, Item{Entry: Entry{Kind: Context, Name: word}, Reason: Named, Evidence: "named"})
		} else {
			others = append(others, word)
		}
	}
	used := p.usesWithout(named)
	p.addContexts(named)

	for _, word := range others {
		kind, name, _ := strings.Cut(word, "/")
		entry := Entry{Kind: Kind(kind), Name: name}
		switch {
		case entry.Kind == Context || !entry.isIn(p.set.Config):
			return nil, noSuchContext(p.set.Config, word)
		case used[entry] != "":
			return nil, problem.New("%s is used by the context %q", entry, used[entry]).Try("name that context too")
		case !p.removes(entry):
			p.Remove = append(p.Remove, Item{Entry: entry, Reason: Named, Evidence: "named"})
		}
	}
	return p, nil
}

// addContexts plans to remove contexts, and the entries that no other context uses.
func (p *Plan) addContexts(items []Item) {
	used := p.usesWithout(items)
	for _, item := range items {
		p.Remove = append(p.Remove, item)
		p.Warnings = append(p.Warnings, p.hidden.warnings(item.Name)...)
		for _, entry := range entriesOf(p.set.Named(item.Name).Entry) {
			if used[entry] == "" && entry.isIn(p.set.Config) && !p.removes(entry) {
				p.Remove = append(p.Remove, Item{Entry: entry, Reason: Orphaned, Evidence: "goes with " + item.Name})
			}
		}
	}
}

func (p *Plan) removes(entry Entry) bool {
	return slices.ContainsFunc(p.Remove, func(item Item) bool { return item.Entry == entry })
}

// usesWithout returns the uses that would be left if some contexts were removed.
func (p *Plan) usesWithout(items []Item) uses {
	rest := p.set.Config.DeepCopy()
	for _, item := range items {
		item.deleteFrom(rest)
	}
	return usesIn(rest, p.hidden)
}
