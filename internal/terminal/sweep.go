package terminal

import (
	"bytes"
	"context"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
)

// If an overlay is deleted, kubectl takes the shared context without a word.
// So one is cleared away only when it is sure that nothing uses it.

// unclaimedLifetime is how long an overlay is kept whose code no shell has run.
const unclaimedLifetime = 24 * time.Hour

// Sweep clears away the overlays of dead shells, once it has moved what other programs have added to them.
// direnv's are never cleared away, but what has been added to them is moved too.
func Sweep(ctx context.Context, overlays []Overlay) ([]Rescued, error) {
	environments := sync.OnceValue(liveEnvironments)
	var all []Rescued
	var errs []error
	for _, o := range overlays {
		record, isRead := o.Record()
		isDead := isRead && record.Machine != "" && record.Machine == Machine() && o.hasLostShell()
		isUnused := isDead && !slices.ContainsFunc(environments(), o.isNamedIn)
		if !isRead || !isDead && record.Machine != "" {
			continue
		}
		rescued, err := o.Rescue(ctx, kubeconfig.Store{Paths: record.Origin})
		all = append(all, rescued...)
		if err == nil && isUnused {
			err = os.RemoveAll(o.Dir())
		}
		errs = append(errs, err)
	}
	return all, errors.Join(errs...)
}

func (o Overlay) isNamedIn(environment []byte) bool {
	return bytes.Contains(environment, []byte(o.Path))
}

// hasLostShell reports whether every shell that has taken the overlay has ended.
func (o Overlay) hasLostShell() bool {
	info, statErr := os.Stat(o.beside(shellFile))
	text, readErr := os.ReadFile(o.beside(shellFile))
	if statErr != nil || readErr != nil {
		return false
	}
	shells := strings.Fields(string(text))
	if len(shells) == 0 {
		return time.Since(info.ModTime()) > unclaimedLifetime
	}
	for _, shell := range shells {
		id, err := strconv.Atoi(shell)
		if err != nil || mayBeAlive(id) {
			return false
		}
	}
	return true
}
