package files_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tfctx/kubectl-tfctx/internal/files"
)

func TestDiskAndMountReadAlike(t *testing.T) {
	content := fstest.MapFS{
		"plain.tf":   {Data: []byte("a")},
		"bom.tf":     {Data: []byte("\xef\xbb\xbfa")},
		"m/utf16.tf": {Data: []byte("\xff\xfea\x00")},
		"large.tf":   {Data: make([]byte, 16<<20+1)},
	}
	dir := files.RealPath(t.TempDir())
	if err := os.CopyFS(dir, content); err != nil {
		t.Fatal(err)
	}
	readers := map[string]files.Reader{"disk": files.Disk{}, "mount": files.Mount{Dir: dir, FS: content}}
	for name, reader := range readers {
		t.Run(name, func(t *testing.T) {
			for _, file := range []string{"plain.tf", "bom.tf", "m/utf16.tf", "m/../plain.tf"} {
				text, err := reader.ReadText(filepath.Join(dir, file))
				if err != nil || string(text) != "a" {
					t.Errorf("%s: got %q, %v", file, text, err)
				}
			}
			for file, want := range map[string]string{"large.tf": "larger than 16 MiB", "m": "not a regular file", "../none.tf": "none.tf"} {
				_, err := reader.ReadText(filepath.Join(dir, file))
				if err == nil || !strings.Contains(err.Error(), want) {
					t.Errorf("%s: got %v, want %q", file, err, want)
				}
			}
			if entries := reader.List(filepath.Join(dir, "m")); len(entries) != 1 || entries[0].Name() != "utf16.tf" {
				t.Errorf("m has %v", entries)
			}
			if !reader.InCheckout(dir, filepath.Join(dir, "m")) || reader.InCheckout(dir, filepath.Dir(dir)) {
				t.Error("the checkout must be the directory, and nothing above it")
			}
		})
	}
}
