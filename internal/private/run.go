package private

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"syscall"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// The exit codes that a shell would give.
const (
	cannotRun  = 126
	notFound   = 127
	signalBase = 128
)

// Runner runs programs and passes on the signals that this process gets, so
// that it outlives them and can clean up.
type Runner struct {
	signals chan os.Signal
	// onStop is called for each signal that asks for an end.
	onStop func()

	mu      sync.Mutex
	running map[*os.Process]bool
	// stopped is the signal that asked for an end, if one has.
	stopped syscall.Signal
}

// NewRunner takes over the signals until [Runner.Close]. It calls onStop for those that ask for an end.
func NewRunner(onStop func()) *Runner {
	r := &Runner{onStop: onStop, signals: make(chan os.Signal, len(relayed())), running: map[*os.Process]bool{}}
	for _, s := range relayed() {
		if !signal.Ignored(s) { // as under nohup, where the program must inherit that
			signal.Notify(r.signals, s)
		}
	}
	go func() {
		for s := range r.signals {
			r.relay(s)
		}
	}()
	return r
}

// Close gives the signals back.
func (r *Runner) Close() {
	signal.Stop(r.signals)
	close(r.signals)
}

func (r *Runner) relay(s os.Signal) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if number, ok := s.(syscall.Signal); ok && ends(number) {
		r.stopped = number
		r.onStop()
	}
	// A second Ctrl-C makes Terraform abandon its state, so one that the
	// terminal has sent to the program already is not sent again.
	if fromTerminal(s) {
		return
	}
	for process := range r.running {
		_ = process.Signal(s) // it may just have ended
	}
}

func ends(s syscall.Signal) bool {
	return s == syscall.SIGINT || s == syscall.SIGTERM || s == syscall.SIGHUP || s == syscall.SIGQUIT || s == syscall.SIGPIPE
}

// Run runs a program and returns its exit code. An error means that it did not start.
func (r *Runner) Run(cmd *exec.Cmd) (int, error) {
	if code, err := r.start(cmd); err != nil {
		return code, err
	}
	_ = cmd.Wait() // the state below says all
	r.mu.Lock()
	delete(r.running, cmd.Process)
	r.mu.Unlock()
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return signalBase + int(status.Signal()), nil
	}
	return cmd.ProcessState.ExitCode(), nil
}

func (r *Runner) start(cmd *exec.Cmd) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stopped != 0 {
		return signalBase + int(r.stopped), errors.New("interrupted before it started")
	}
	err := cmd.Start()
	switch {
	case err == nil:
		r.running[cmd.Process] = true
		return 0, nil
	case errors.Is(err, exec.ErrNotFound), errors.Is(err, fs.ErrNotExist):
		return notFound, problem.New("%s: no such program", cmd.Args[0]).Try("for pipes and variables, run a shell: -- sh -c '...'")
	default:
		return cannotRun, problem.New("cannot run %s: %w", cmd.Args[0], problem.OS(err))
	}
}
