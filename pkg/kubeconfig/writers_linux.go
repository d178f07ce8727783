package kubeconfig

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// isOpenForWriting reports whether some process is known to have a file open
// for writing. Linux refuses a read lease on such a file.
func isOpenForWriting(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	// Closing the file gives the lease back.
	defer f.Close()
	_, err = unix.FcntlInt(f.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
	return errors.Is(err, unix.EAGAIN)
}
