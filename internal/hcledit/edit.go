// Package hcledit changes parts of a file of HCL, and leaves every other byte as it is.
package hcledit

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
)

// Edit replaces some of a file's bytes. Its JSON is read by scripts, so keys are only ever added.
type Edit struct {
	File string `json:"file"`
	// Offset and Length count the bytes of the file as it is on the disk.
	Offset int `json:"offset"`
	Length int `json:"length"`
	// Start and End are the same place for an editor. End is just after the last character.
	Start Position `json:"start"`
	End   Position `json:"end"`
	Text  string   `json:"text"`
}

// Position counts from 1. A column is a Unicode character.
type Position struct {
	Line   int `json:"line"`
	Column int `json:"column"`
}

var errMisfit = errors.New("its edits overlap, or do not fit the file")

// Compare orders edits by their files, and then by their places.
func Compare(a, b Edit) int { return cmp.Or(cmp.Compare(a.File, b.File), comparePlaces(a, b)) }

// comparePlaces puts an insertion before what is replaced at the same byte.
func comparePlaces(a, b Edit) int {
	return cmp.Or(a.Offset-b.Offset, min(a.Length, 1)-min(b.Length, 1))
}

// Apply returns a file's content after its edits. Those at one place go in the order in which they are given.
func Apply(content []byte, edits []Edit) ([]byte, error) {
	var out bytes.Buffer
	copied := 0
	for _, e := range slices.SortedStableFunc(slices.Values(edits), comparePlaces) {
		if e.Offset < copied || e.Offset+e.Length > len(content) {
			return nil, errMisfit
		}
		out.Write(content[copied:e.Offset])
		out.WriteString(e.Text)
		copied = e.Offset + e.Length
	}
	out.Write(content[copied:])
	return out.Bytes(), nil
}
