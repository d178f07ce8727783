package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/plain"
)

// canAsk reports whether a person is there to see a question and to answer it.
func (a *app) canAsk() bool { return isTerminal(a.In) && isTerminal(a.Err) }

// confirm asks a question, and reports whether the answer is yes. Any other answer
// is a no, and so is the end of input. Callers check [app.canAsk] first.
func (a *app) confirm(ctx context.Context, question string) (bool, error) {
	fmt.Fprintf(a.Err, "%s [y/N] ", plain.Text(question))
	line, err := a.readAnswer(ctx)
	if errors.Is(err, io.EOF) {
		return false, nil
	}
	answer := strings.ToLower(strings.TrimSpace(line))
	return answer == "y" || answer == "yes", err
}

// readAnswer reads the line that follows a question.
func (a *app) readAnswer(ctx context.Context) (string, error) {
	type reply struct {
		line string
		err  error
	}
	// No context can end a read, so Ctrl-C has to be waited for beside it.
	replies := make(chan reply, 1)
	go func() {
		line, err := readLine(a.In)
		replies <- reply{line: line, err: err}
	}()

	select {
	case <-ctx.Done():
		fmt.Fprintln(a.Err)
		return "", context.Cause(ctx)
	case r := <-replies:
		if errors.Is(r.err, io.EOF) {
			fmt.Fprintln(a.Err)
		}
		return r.line, r.err
	}
}

// readLine reads a byte at a time, so that what was typed ahead is left for the next program.
func readLine(in io.Reader) (string, error) {
	var line []byte
	next := make([]byte, 1)
	for {
		if _, err := io.ReadFull(in, next); err != nil {
			return "", err
		}
		if next[0] == '\n' {
			return string(line), nil
		}
		line = append(line, next[0])
	}
}
