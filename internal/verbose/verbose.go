// Package verbose is the log of --verbose: what a run has used, and how long that took.
//
// A line is made of names and addresses alone. It never quotes an error, a value or
// a program's arguments, since any of those may hold a secret.
package verbose

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/plain"
)

// Kind says what sort of thing was used.
type Kind string

// The kinds.
const (
	Kubeconfig Kind = "kubeconfig"
	Settings   Kind = "settings"
	Project    Kind = "project"
	Code       Kind = "code"
	Variables  Kind = "variables"
	Terragrunt Kind = "terragrunt"
	Backend    Kind = "backend"
	Plan       Kind = "plan"
	State      Kind = "state"
	Request    Kind = "request"
	Identity   Kind = "identity"
	Program    Kind = "program"
	Total      Kind = "total"
)

// Log is safe for concurrent use. A nil Log, which is that of a run without the flag, records nothing.
type Log struct {
	printLine func(line string)
	// signedPath matches the address of an object in HCP Terraform's archivist, which is all that it takes to read one.
	signedPath *regexp.Regexp
	seen       sync.Map
}

// New returns a log that hands each line to a function, which must be safe for concurrent use.
func New(printLine func(line string)) *Log {
	return &Log{printLine: printLine, signedPath: regexp.MustCompile(`/v1/object/[^\s,]+`)}
}

type logKey struct{}

// With returns a context that carries a log.
func With(ctx context.Context, l *Log) context.Context { return context.WithValue(ctx, logKey{}, l) }

// From returns the log that a context carries, or nil.
func From(ctx context.Context) *Log {
	l, _ := ctx.Value(logKey{}).(*Log)
	return l
}

// Record prints a line about something that has just ended. Empty parts are left out.
func (l *Log) Record(kind Kind, started time.Time, parts ...string) {
	if l == nil {
		return
	}
	milliseconds := time.Since(started).Seconds() * 1000
	given := slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" })
	text := l.signedPath.ReplaceAllString(plain.Text(strings.Join(given, ", ")), HiddenPath)
	l.printLine(fmt.Sprintf("verbose: %7.1fms  %-10s  %s", milliseconds, kind, text))
}

// RecordOnce is [Log.Record] for what many stacks share, such as a file. Only its first use gets a line.
func (l *Log) RecordOnce(kind Kind, started time.Time, parts ...string) {
	if l == nil {
		return
	}
	_, isRepeat := l.seen.LoadOrStore(fmt.Sprint(kind, parts), true)
	if !isRepeat {
		l.Record(kind, started, parts...)
	}
}

// Outcome is a word for an error, or "" for none. The error's own text may quote a secret.
func Outcome(err error) string {
	switch {
	case err == nil:
		return ""
	case errors.Is(err, fs.ErrNotExist):
		return "missing"
	default:
		return "failed"
	}
}

// HiddenPath stands for a path that may be a credential.
const HiddenPath = "/(hidden)"

// Labelled returns a part such as "tenant acme", or "" if there is no name.
func Labelled(label, name string) string {
	if name == "" {
		return ""
	}
	return label + " " + name
}
