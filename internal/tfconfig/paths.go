package tfconfig

import (
	"cmp"
	"os"

	"github.com/tfctx/kubectl-tfctx/internal/files"
)

// DataDir returns the folder in which init keeps what it knows of a root.
func DataDir(root string) string {
	return files.Under(root, cmp.Or(os.Getenv("TF_DATA_DIR"), ".terraform"))
}
