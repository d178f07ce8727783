package tunnel

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

const (
	pollInterval = 25 * time.Millisecond
	// grace is how long a command has to end before it is killed.
	grace = time.Second
)

// process is a running command, with its children.
type process struct {
	cmd    *exec.Cmd
	group  *group
	output *output
	// ended is closed when the command has ended.
	ended chan struct{}
}

// start runs a command until its port is open. After a failure, nothing of it is left.
func (m *Manager) start(ctx context.Context, command []string, address string) (*process, error) {
	p := &process{cmd: exec.Command(command[0], command[1:]...), output: &output{to: m.Messages}, ended: make(chan struct{})}
	p.cmd.Dir = m.Dir
	p.cmd.Stdout = p.output
	p.cmd.Stderr = p.output
	p.cmd.WaitDelay = grace

	var err error
	p.group, err = startGroup(p.cmd, &m.terminal)
	if err != nil {
		return nil, problem.New("the tunnel to %s cannot start: %w", address, err).Try("install the program, or mend the rule and sync again")
	}
	go func() {
		_ = p.cmd.Wait() // The state of the process says how it ended.
		close(p.ended)
	}()
	defer p.group.takeTerminalBack()

	err = p.awaitPort(ctx, address, m.Limit)
	lastLine := p.output.mute()
	if err == nil {
		return p, nil
	}
	p.end()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if lastLine != "" {
		err = fmt.Errorf("%w: %s", err, lastLine)
	}
	return nil, problem.New("the tunnel did not open %s: %w", address, err).Try("to try it by hand, run: " + Quote(command))
}

func (p *process) awaitPort(ctx context.Context, address string, limit time.Duration) error {
	timeout := time.After(limit)
	for !IsOpen(ctx, address) {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-timeout:
			return fmt.Errorf("it was given %s", limit)
		case <-p.ended:
			return fmt.Errorf("it ended (%s)", p.cmd.ProcessState)
		case <-time.After(pollInterval):
		}
		if !p.group.lendTerminalIfAsked() {
			return errors.New("it has something to ask, and this job is in the background")
		}
	}
	return nil
}

func (p *process) end() {
	p.group.terminate()
	select {
	case <-p.ended:
	case <-time.After(grace):
	}
	p.group.kill()
	<-p.ended
}

// output shows a command's lines while it starts, since they may say where to log in.
// Later ones would only disturb the shell.
type output struct {
	mu sync.Mutex
	to io.Writer
	// partial is the line that has yet to end, and last is the one before it.
	partial, last string
	isMuted       bool
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.isMuted {
		return len(data), nil
	}
	lines := strings.Split(o.partial+string(data), "\n")
	o.partial = lines[len(lines)-1]
	for _, line := range lines[:len(lines)-1] {
		o.show(line)
	}
	return len(data), nil
}

func (o *output) show(line string) {
	line = plain.Text(strings.TrimSpace(line))
	if line != "" {
		o.last = line
		fmt.Fprintln(o.to, "tunnel:", line)
	}
}

// mute drops all further output, and returns the last line.
func (o *output) mute() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.show(o.partial)
	o.isMuted = true
	return o.last
}
