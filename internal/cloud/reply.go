package cloud

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// replyError is about a reply that cannot be believed. Asking again would bring the same one.
type replyError struct{ cause error }

func badReply(format string, args ...any) error {
	return replyError{problem.New(format, args...).Try("check the endpoint, and any proxy or gateway on the way to it")}
}

func (e replyError) Error() string { return e.cause.Error() }

func (e replyError) Unwrap() error { return e.cause }

// NonRetriable is the mark by which Azure's SDK knows not to try again.
func (replyError) NonRetriable() {}

// NotOwnAnswer is the error for a reply that lacks the form of the API's own.
// A proxy or a gateway may have sent it, so it does not prove that anything is gone.
func NotOwnAnswer(why string) error { return badReply("the reply is not the API's own: %s", why) }

// saysNothing reports whether a body is blank, or JSON's null.
func saysNothing(body []byte) bool {
	body = bytes.TrimSpace(body)
	return len(body) == 0 || string(body) == "null"
}

// RefuseBlank is for a state that has come without a sign that its store sent it.
// Only the store itself is believed when it says that a state is empty.
func RefuseBlank(state io.ReadCloser) (io.ReadCloser, error) {
	const longestBlank = 64
	buffered := bufio.NewReader(state)
	start, err := buffered.Peek(longestBlank)
	isWhole := errors.Is(err, io.EOF)
	if err != nil && !isWhole {
		state.Close()
		return nil, err
	}
	if isWhole && (saysNothing(start) || string(bytes.TrimSpace(start)) == "{}") {
		state.Close()
		return nil, NotOwnAnswer("it is empty")
	}
	return struct {
		io.Reader
		io.Closer
	}{buffered, state}, nil
}
