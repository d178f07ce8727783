package kubeconfig

import (
	"io/fs"
	"os"
)

// copyOwner does nothing: a new file takes its directory's access list.
func copyOwner(*os.File, fs.FileInfo) error { return nil }
