package upkeep

import (
	"context"

	"k8s.io/client-go/tools/clientcmd/api"
)

// Cleaned says what [Plan.Apply] did.
type Cleaned struct {
	Removed []Item
	// Changed were left, because they have changed or come into use since the plan was made.
	Changed []Item
	Files   []string
	// FormerCurrent and Current are the current context before and after.
	FormerCurrent, Current string
}

// Apply removes the plan's items and nothing else. Each goes only if it is still as it was shown.
func (p *Plan) Apply(ctx context.Context) (Cleaned, error) {
	var result Cleaned
	written, err := p.store.Update(ctx, CleanLabel, func(config *api.Config) error {
		hidden, err := loadHidden(p.store, config)
		if err != nil {
			return err
		}
		result = p.removeFrom(config, hidden)
		return nil
	})
	if err != nil {
		return Cleaned{}, err
	}
	result.Files = written

	// Once the current context is unset, that of a later file of KUBECONFIG takes effect.
	if result.Current != result.FormerCurrent {
		if outline, err := p.store.Outline(); err == nil {
			result.Current = outline.Current
		}
	}
	return result, nil
}

func (p *Plan) removeFrom(config *api.Config, hidden hiddenContexts) Cleaned {
	result := Cleaned{FormerCurrent: config.CurrentContext}
	found := config.DeepCopy()
	// The contexts go first, since that decides which entries are still in use.
	for _, item := range p.Remove {
		if item.Kind == Context && p.stillHolds(item, found) {
			item.deleteFrom(config)
			if config.CurrentContext == item.Name {
				config.CurrentContext = ""
			}
		}
	}
	used := usesIn(config, hidden)
	for _, item := range p.Remove {
		if item.Kind != Context && used[item.Entry] == "" && p.stillHolds(item, found) {
			item.deleteFrom(config)
		}
		if item.isIn(config) {
			result.Changed = append(result.Changed, item)
		} else if item.isIn(found) {
			result.Removed = append(result.Removed, item)
		}
	}
	result.Current = config.CurrentContext
	return result
}

// stillHolds reports whether all that an item's evidence rests on is as it was.
func (p *Plan) stillHolds(item Item, now *api.Config) bool {
	shown := p.set.Config
	original := Entry{Kind: Context, Name: item.DuplicateOf}
	if item.Reason == Duplicate && !original.isSameIn(shown, now) {
		return false
	}
	return item.isSameIn(shown, now)
}
