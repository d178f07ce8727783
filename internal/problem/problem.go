// Package problem holds the error that tells a user what to do next.
package problem

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/plain"
)

// Error is a cause together with its remedy. The two stay apart so that the
// printer can lay out the remedy's lines while keeping the cause, which may
// quote outside text, on one.
type Error struct {
	cause  error
	remedy []string
}

// New formats a cause as [fmt.Errorf] does.
func New(format string, args ...any) *Error {
	return &Error{cause: fmt.Errorf(format, args...)}
}

// Try returns e with more lines of remedy.
func (e *Error) Try(lines ...string) *Error {
	return &Error{cause: e.cause, remedy: append(e.remedy[:len(e.remedy):len(e.remedy)], lines...)}
}

// Run returns e with a command as its remedy.
func (e *Error) Run(format string, args ...any) *Error {
	return e.Try("run: " + fmt.Sprintf(format, args...))
}

func (e *Error) Error() string { return e.cause.Error() }

func (e *Error) Unwrap() error { return e.cause }

// Remedy returns the lines of the outermost remedy in err's chain.
func Remedy(err error) []string {
	for {
		e, ok := errors.AsType[*Error](err)
		if !ok {
			return nil
		}
		if len(e.remedy) > 0 {
			return e.remedy
		}
		err = e.cause
	}
}

// InOneLine returns an error's message with its remedy.
func InOneLine(err error) string {
	return strings.Join(append([]string{err.Error()}, Remedy(err)...), "; ")
}

// OS strips the operation and path from a file system error, for messages
// that name the file already.
func OS(err error) error {
	for {
		inner := errors.Unwrap(err)
		if inner == nil {
			return err
		}
		err = inner
	}
}

// Choices lists alternatives for a message: "a, b or c".
func Choices[S ~string](words []S) string { return list(plain.Strings(words), " or ") }

// All lists things for a message: "a, b and c". A long list ends in a count.
func All(words []string) string {
	const most = 5
	if len(words) > most {
		words = append(words[:most-1:most-1], fmt.Sprintf("%d more", len(words)-most+1))
	}
	return list(words, " and ")
}

func list(words []string, conjunction string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + conjunction + words[last]
}
