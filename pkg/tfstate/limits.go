package tfstate

import (
	"fmt"
	"io"
)

// The limits are on what has to be held. What is passed over may be of any size.
const (
	// maxPiece bounds one string, one resource whose type comes last, and all the text around the JSON.
	maxPiece = 64 << 20
	// maxKept bounds the memory of the values that are kept, at valueCost each and their text.
	maxKept   = 256 << 20
	valueCost = 128
	// maxOutputStrings bounds the strings in the outputs, each of which may be part of a cluster.
	maxOutputStrings = 200_000
)

var (
	errPiece = fmt.Errorf("%w: one value, or the text around the JSON, is over 64 MiB", ErrTooLarge)
	errKept  = fmt.Errorf("%w: its clusters and outputs would take over 256 MiB", ErrTooLarge)

	errOutputs = fmt.Errorf("%w: its outputs hold over 200,000 strings", ErrTooLarge)
)

func (v Value) countStrings() int {
	if v.IsString() {
		return 1
	}
	n := 0
	for _, item := range v.items {
		n += item.countStrings()
	}
	for _, f := range v.fields {
		n += f.value.countStrings()
	}
	return n
}

// meter stops reading when the decoder has fallen too far behind.
type meter struct {
	io.Reader

	read int64
	// decoded is what earlier decoders took, and offset how far the present one has come.
	decoded int64
	offset  func() int64
}

func (m *meter) Read(p []byte) (int, error) {
	if m.read-m.decoded-m.offset() > maxPiece {
		return 0, errPiece
	}
	n, err := m.Reader.Read(p)
	m.read += int64(n)
	return n, err
}

func (m *meter) follow(s stream) { m.decoded, m.offset = m.decoded+m.offset(), s.InputOffset }
