package tfstate

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// Read reads the one document in r and keeps the resources whose type keep
// accepts. The text may be UTF-8 or UTF-16, and may have log lines before and
// after the JSON.
func Read(r io.Reader, keep func(resourceType string) bool) (*State, error) {
	in := newInput(r)
	if in.startsWith("PK\x03\x04") {
		return nil, ErrBinaryPlan
	}

	var found *State
	for in.seekObject() {
		state, err := readDocument(in, keep)
		switch {
		case errors.Is(err, errLogLine):
		case err != nil:
			return nil, err
		case found != nil:
			return nil, ErrSeveral
		default:
			found = state
		}
	}
	switch {
	case in.err != nil:
		return nil, in.err
	case in.sawAssignment && (found == nil || found.isEmpty()):
		return nil, ErrPlainOutputs
	case found != nil:
		return found, nil
	case in.sawText:
		return nil, ErrNotState
	default:
		return nil, ErrEmpty
	}
}

// errLogLine marks text that began with a brace and was no document of ours.
var errLogLine = errors.New("a log line")

func readDocument(in *input, keep func(string) bool) (*State, error) {
	firstLine := in.line
	d := &document{stream: newStream(in), keep: keep}
	in.meter.follow(d.stream)
	err := d.read()
	unread := d.UnreadBuffer()
	in.unread(unread)

	if err == nil {
		state, err := d.finish()
		if errors.Is(err, ErrNotState) && !d.isStateFile() {
			return nil, errLogLine
		}
		return state, err
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, cmp.Or(in.err, ErrTruncated)
	}
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return nil, cmp.Or(in.err, err)
	}
	read := min(max(syntax.ByteOffset-d.InputOffset(), 0), int64(len(unread)))
	line := in.line + bytes.Count(unread[:read], []byte("\n"))
	if len(d.top) == 0 && (line == firstLine || in.sawAssignment) {
		return nil, errLogLine
	}
	return nil, fmt.Errorf("%w at line %d", ErrMalformed, line)
}

func (s *State) isEmpty() bool {
	return s.Lineage == "" && len(s.Resources)+len(s.Planned)+len(s.Outputs.fields) == 0
}
