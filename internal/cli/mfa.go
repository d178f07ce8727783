package cli

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/cloud/aws"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
)

// withMFA lets a command's AWS logins use the sessions that are kept, and ask for a code on a terminal.
// kubectl hands a login program its own input and errors, which Terraform's providers do not.
func (a *app) withMFA(ctx context.Context) context.Context {
	mfa := &aws.MFA{Dir: func() string { return filepath.Join(stateDir(a.userStore()), "mfa") }}
	if !a.canAsk() {
		return aws.WithMFA(ctx, mfa)
	}
	timed, clock := cloud.WithClock(ctx)
	mfa.Person = person{app: a, clock: clock, command: ctx}
	return aws.WithMFA(timed, mfa)
}

// person is the [aws.Person] at the terminal.
type person struct {
	app   *app
	clock *cloud.Clock
	// command ends with Ctrl-C, and has no time limit.
	command context.Context
}

func (p person) Ask(question string) (string, error) {
	defer p.holdEverything()()
	fmt.Fprint(p.app.Err, plain.Text(question)+" ")
	return p.app.readAnswer(p.command)
}

func (p person) Await(reason string, wait func(context.Context)) {
	defer p.holdEverything()()
	p.app.statusf("%s", reason)
	wait(p.command)
}

// holdEverything stops the time limits and the progress line.
func (p person) holdEverything() (release func()) {
	resume := p.clock.Pause()
	showAgain := p.app.progress.hide(p.app.Err)
	return func() {
		showAgain()
		resume()
	}
}
