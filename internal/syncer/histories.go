package syncer

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/history"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
)

// histories has the history of each file of a kubeconfig. They are kept in a
// folder beside the backups, so a store without backups has none.
type histories struct {
	parts []historyPart
	// target is the kubeconfig file that takes new entries.
	target string
}

// historyPart is the history of one kubeconfig file, as it was loaded.
type historyPart struct {
	kubeconfig string
	path       string
	stored     *history.History
	// err says why it could not be loaded or saved.
	err error
}

func loadHistories(store kubeconfig.Store) *histories {
	h := &histories{target: store.Target()}
	if store.BackupDir == "" {
		return h
	}
	isLoaded := map[string]bool{}
	for _, file := range store.Paths {
		sum := sha256.Sum256([]byte(files.RealPath(file)))
		path := filepath.Join(filepath.Dir(store.BackupDir), "history", hex.EncodeToString(sum[:8]))
		if isLoaded[path] {
			continue
		}
		isLoaded[path] = true
		stored, err := history.Load(path)
		h.parts = append(h.parts, historyPart{kubeconfig: file, path: path, stored: stored, err: err})
	}
	return h
}

// merged returns what all the files' histories know, for a plan to add to.
func (h *histories) merged() *history.History {
	all := &history.History{}
	for _, part := range h.parts {
		all.Merge(part.kubeconfig, part.stored)
	}
	return all
}

// save stores each file's part of a history, if that is news.
func (h *histories) save(all *history.History, config *api.Config) {
	claims := map[string][]mark.Claim{}
	for _, c := range contexts.New(config).Ours() {
		file := cmp.Or(c.Entry.LocationOfOrigin, h.target)
		claims[file] = append(claims[file], c.Mark.Claims...)
		claims[file] = append(claims[file], c.Mark.Gone)
	}
	for i, part := range h.parts {
		// An earlier file may hide a context, whose serials must stay. None hides one of the target's.
		kept := part.stored
		if part.kubeconfig == h.target {
			kept = part.stored.SharedWith(all)
		}
		now := all.Part(part.kubeconfig, claims[part.kubeconfig], kept)
		if part.err != nil || !now.Equal(part.stored) {
			h.parts[i].err = cmp.Or(now.Save(part.path), part.err)
		}
	}
}

// warnings tells of the first history that could not be loaded or saved.
func (h *histories) warnings() []error {
	for _, part := range h.parts {
		if part.err != nil {
			return []error{
				problem.New("an old copy of a state may pass unnoticed: %s: %w", part.path, problem.OS(part.err)).
					Try("if this lasts, point XDG_STATE_HOME at a writable directory"),
			}
		}
	}
	return nil
}
