package cli

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
)

// previous is the file that holds what "-" stands for. It is kept out of the
// kubeconfig so that a switch changes one line there.
type previous string

func previousContext(s kubeconfig.Store) previous { return previousOf(s, "") }

func previousNamespace(s kubeconfig.Store, context string) previous {
	return previousOf(s, "\x00"+context)
}

func previousOf(s kubeconfig.Store, subject string) previous {
	sum := sha256.Sum256([]byte(files.RealPath(s.Target()) + subject))
	return previous(filepath.Join(stateDir(s), "previous", hex.EncodeToString(sum[:8])))
}

// get returns "" when there is none.
func (p previous) get() string {
	name, _ := os.ReadFile(string(p))
	return string(name)
}

// remember notes what a switch has left. Failing to is no reason to fail the switch.
func (a *app) remember(p previous, former, now string) {
	if former == "" || former == now {
		return
	}
	err := os.MkdirAll(filepath.Dir(string(p)), 0o700)
	if err == nil {
		// Removed first: ext4 flushes a file that is truncated and written again.
		_ = os.Remove(string(p))
		err = os.WriteFile(string(p), []byte(former), 0o600)
	}
	if err != nil {
		a.complain("warning", problem.New(`"-" will not lead back to %q: %w`, former, err).Try("point XDG_STATE_HOME at a writable directory"))
	}
}

// carryPrevious makes "use -" and "ns -" follow a context to its new name.
func (a *app) carryPrevious(s kubeconfig.Store, from, to string) {
	if previousContext(s).get() == from {
		a.remember(previousContext(s), to, "")
	}
	namespace := previousNamespace(s, from).get()
	// A context that had the new name before may have left its own namespace behind.
	_ = os.Remove(string(previousNamespace(s, to)))
	_ = os.Remove(string(previousNamespace(s, from)))
	a.remember(previousNamespace(s, to), namespace, "")
}
