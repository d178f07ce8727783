package tunnel

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/verbose"
)

// ErrBusy means that a port is held by the tunnel of another cluster.
var ErrBusy = errors.New("its port is taken by the tunnel of another cluster")

// Manager opens the tunnels of one run, and ends them all when it is closed. It is safe for concurrent use.
type Manager struct {
	Store Store
	// Dir is where the commands run, so that a relative path never means a file of a checkout.
	Dir string
	// Messages gets what a command prints until its port is open.
	Messages io.Writer
	// Limit is how long a command has to open its port.
	Limit time.Duration

	mu    sync.Mutex
	ports map[string]*port
	// terminal is held by the one command that is asking something.
	terminal sync.Mutex
}

// port is a local port, and the command that was last started for it.
type port struct {
	mu      sync.Mutex
	command []string
	// process is nil unless the port is ours to close. failure is why the command did not open it.
	process *process
	failure error
	users   int
}

// Open makes sure that a tunnel's port is open until release is called. Clusters that share a port take turns.
func (m *Manager) Open(ctx context.Context, t Tunnel) (release func(), err error) {
	for {
		release, err = m.TryOpen(ctx, t)
		if !errors.Is(err, ErrBusy) {
			return release, err
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(pollInterval):
		}
	}
}

// TryOpen is like [Manager.Open], but returns [ErrBusy] and does not wait for its turn.
func (m *Manager) TryOpen(ctx context.Context, t Tunnel) (release func(), err error) {
	if t.Address == "" {
		return func() {}, nil
	}
	p := m.portAt(t.Address)
	p.mu.Lock()
	defer p.mu.Unlock()

	// The lack of a command matters only if the port turns out to be closed.
	command, commandErr := m.Store.Command(t)
	if !slices.Equal(command, p.command) {
		if p.process != nil && p.users > 0 {
			return nil, fmt.Errorf("%s: %w", t.Address, ErrBusy)
		}
		p.close()
		p.command = command
	}
	if p.failure != nil {
		return nil, p.failure
	}

	if !IsOpen(ctx, t.Address) {
		if commandErr != nil {
			return nil, commandErr
		}
		p.close()
		started := time.Now()
		p.process, p.failure = m.start(ctx, command, t.Address)
		verbose.From(ctx).Record(verbose.Program, started, command[0], "the tunnel to "+t.Address, verbose.Outcome(p.failure))
		if p.failure != nil {
			return nil, p.failure
		}
	}
	p.users++
	return p.release, nil
}

func (m *Manager) portAt(address string) *port {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.ports == nil {
		m.ports = map[string]*port{}
	}
	// The number alone is the key, since localhost and 127.0.0.1 are one place.
	number := Tunnel{Address: address}.fields()["Port"]
	if m.ports[number] == nil {
		m.ports[number] = &port{}
	}
	return m.ports[number]
}

// Close ends every command that the manager has started, with its children.
func (m *Manager) Close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	var closing sync.WaitGroup
	for _, p := range m.ports {
		closing.Go(func() {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.close()
		})
	}
	closing.Wait()
}

// release leaves the command running, so that the next context does not ask for a passphrase again.
func (p *port) release() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.users--
}

func (p *port) close() {
	if p.process != nil {
		p.process.end()
	}
	p.process = nil
	p.failure = nil
}
