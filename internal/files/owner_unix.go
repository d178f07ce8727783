//go:build unix

package files

import (
	"os"
	"syscall"
)

// copyOwner gives a draft the owner of the file that it replaces, which matters when root runs in a user's checkout.
func copyOwner(draft *os.File, target string) {
	info, err := os.Stat(target)
	if err != nil {
		return
	}
	if owner, hasOwner := info.Sys().(*syscall.Stat_t); hasOwner {
		// Only root may give a file away. Anyone else keeps it, as with an editor.
		_ = draft.Chown(int(owner.Uid), int(owner.Gid))
	}
}
