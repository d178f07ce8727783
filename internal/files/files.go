// Package files reads text files from the disk or from memory, so that the code
// of a directory and the code in an archive are alike to those who read them.
// It also replaces a file in one step.
package files

import (
	"errors"
	"io/fs"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Reader is a tree of files that can only be read. Its paths are those of the
// operating system.
type Reader interface {
	// ReadText reads a file as UTF-8, whatever byte order mark it was saved with.
	ReadText(path string) ([]byte, error)
	// ReadBytes reads a file as it is.
	ReadBytes(path string) ([]byte, error)
	// List returns a directory's entries by name. It has none if it cannot be listed.
	List(dir string) []fs.DirEntry
	// RealPath returns an absolute path that has no links in it.
	RealPath(path string) string
	// InCheckout reports whether a path belongs to the same checkout as a directory.
	InCheckout(dir, path string) bool
}

const maxTextSize = 16 << 20

// checkReadable refuses a file that could block or fill the memory. A checkout
// may hold a link to a device or a pipe.
func checkReadable(path string, info fs.FileInfo) error {
	if !info.Mode().IsRegular() {
		return &fs.PathError{Op: "read", Path: path, Err: errors.New("it is not a regular file")}
	}
	if info.Size() > maxTextSize {
		return &fs.PathError{Op: "read", Path: path, Err: errors.New("it is larger than 16 MiB")}
	}
	return nil
}

func readText(reader Reader, path string) ([]byte, error) {
	data, err := reader.ReadBytes(path)
	if err != nil {
		return nil, err
	}
	return ToUTF8(data)
}

// ToUTF8 decodes a file's content by its byte order mark, and drops that.
func ToUTF8(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}
