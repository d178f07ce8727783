package history

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
)

// document is a history as its file holds it. Keys are only ever added.
type document struct {
	States []stateSerial `json:"states,omitempty"`
	Pruned []Pruned      `json:"pruned,omitempty"`
}

type stateSerial struct {
	state
	progress
}

// Load reads a history. It returns an empty one if the file is missing, and also with an error.
func Load(path string) (*History, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &History{}, nil
	}
	if err != nil {
		return &History{}, err
	}
	var stored document
	if err := json.Unmarshal(data, &stored); err != nil {
		return &History{}, err
	}
	h := &History{serials: map[state]progress{}, pruned: stored.Pruned}
	for _, s := range stored.States {
		h.serials[s.state] = s.progress
	}
	return h, nil
}

// Equal reports whether two histories know the same.
func (h *History) Equal(other *History) bool {
	isSame := func(a, b Pruned) bool { return reflect.DeepEqual(a, b) }
	return maps.Equal(h.serials, other.serials) && slices.EqualFunc(h.pruned, other.pruned, isSame)
}

// Save replaces a history's file in one step.
func (h *History) Save(path string) error {
	stored := document{Pruned: h.pruned}
	for s, p := range h.serials {
		stored.States = append(stored.States, stateSerial{state: s, progress: p})
	}
	slices.SortFunc(stored.States, func(a, b stateSerial) int {
		return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Lineage, b.Lineage))
	})

	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "new")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	writeErr := json.NewEncoder(draft).Encode(stored)
	if err := errors.Join(writeErr, draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
