// Package terminal gives one terminal a current context of its own, with no subshell.
//
// A small overlay file goes first in KUBECONFIG. It has the current context and, for a
// namespace of the terminal's own, a copy of that context. It never has a copy of a
// cluster or a user, so whatever changes in the real files reaches every terminal.
package terminal

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
)

// Each overlay has a folder to itself, with these files, in the folder of all terminals.
const (
	folderName  = "terminals"
	overlayFile = "terminal.yaml"
	recordFile  = "record.json"
	// shellFile has the ID of the shell's process, which the shell writes itself.
	shellFile = "shell"
)

// NoContext is the current context of a terminal that has none. If that were
// empty, kubectl would take the shared one.
const NoContext = "(none)"

// Overlay is one terminal's file.
type Overlay struct{ Path string }

// Record is what is kept beside an overlay.
type Record struct {
	// Origin has the real files, as absolute paths.
	Origin []string `json:"origin"`
	// Former has the variables that the overlay has changed, as they were. One that was not set is nil.
	Former map[string]*string `json:"former"`
	// Machine tells where the ID of the shell's process means something. It is "" for
	// an overlay that outlives the shell which has asked for it, as direnv's does.
	Machine string `json:"machine,omitempty"`
}

// Split takes the overlays out of a list of kubeconfig files. It goes by their names, so that
// one that has been deleted is still known. The overlay's path is "" unless the first file is one.
func Split(paths []string) (own Overlay, others []string) {
	if len(paths) > 0 && isOverlay(paths[0]) {
		own.Path = paths[0]
	}
	return own, slices.DeleteFunc(slices.Clone(paths), isOverlay)
}

func isOverlay(path string) bool {
	return filepath.Base(path) == overlayFile && filepath.Base(filepath.Dir(filepath.Dir(path))) == folderName
}

// Create makes a new overlay in the state directory.
func Create(ctx context.Context, stateDir string, record Record, current string) (Overlay, error) {
	folder, err := filepath.Abs(filepath.Join(stateDir, folderName))
	if err == nil {
		err = os.MkdirAll(folder, 0o700)
	}
	if err != nil {
		return Overlay{}, cannotWrite(err)
	}
	dir, err := os.MkdirTemp(folder, "")
	if err != nil {
		return Overlay{}, cannotWrite(err)
	}
	o := Overlay{Path: filepath.Join(dir, overlayFile)}
	return o, o.start(ctx, record, current)
}

func (o Overlay) start(ctx context.Context, record Record, current string) error {
	// Strings cannot fail to encode.
	text, _ := json.Marshal(record)
	err := errors.Join(os.WriteFile(o.beside(recordFile), text, 0o600), os.WriteFile(o.beside(shellFile), nil, 0o600))
	if err != nil {
		return cannotWrite(err)
	}
	return o.SetCurrent(ctx, current)
}

func cannotWrite(err error) error {
	return problem.New("cannot write this terminal's kubeconfig: %w", err).Try("point XDG_STATE_HOME at a writable directory")
}

// Restore makes an overlay again, with no current context, if it has been deleted. It
// reports whether it has. The shell is no longer known, so such an overlay is never cleared away.
func (o Overlay) Restore(ctx context.Context, origin []string) (bool, error) {
	if _, err := os.Stat(o.Path); err == nil {
		return false, nil
	}
	if err := os.MkdirAll(o.Dir(), 0o700); err != nil {
		return false, cannotWrite(err)
	}
	if _, isKept := o.Record(); isKept {
		return true, o.SetCurrent(ctx, NoContext)
	}
	return true, o.start(ctx, Record{Origin: origin}, NoContext)
}

// All returns the overlays in the state directory.
func All(stateDir string) []Overlay {
	folder := filepath.Join(stateDir, folderName)
	// There is no folder before the first overlay.
	entries, _ := os.ReadDir(folder)
	var all []Overlay
	for _, entry := range entries {
		all = append(all, Overlay{Path: filepath.Join(folder, entry.Name(), overlayFile)})
	}
	return all
}

// Dir is the overlay's own folder.
func (o Overlay) Dir() string { return filepath.Dir(o.Path) }

func (o Overlay) beside(name string) string { return filepath.Join(o.Dir(), name) }

// Record returns false if there is none that can be read.
func (o Overlay) Record() (Record, bool) {
	var record Record
	text, err := os.ReadFile(o.beside(recordFile))
	isRead := err == nil && json.Unmarshal(text, &record) == nil && len(record.Origin) > 0
	return record, isRead
}

func (o Overlay) store() kubeconfig.Store { return kubeconfig.Store{Paths: []string{o.Path}} }

func (o Overlay) edit(ctx context.Context, change func(*api.Config)) error {
	_, err := o.store().Update(ctx, "", func(config *api.Config) error {
		change(config)
		return nil
	})
	return err
}

// SetCurrent moves the terminal. An empty name leaves it with no context.
func (o Overlay) SetCurrent(ctx context.Context, name string) error {
	if name == "" {
		name = NoContext
	}
	return o.edit(ctx, func(config *api.Config) { config.CurrentContext = name })
}
