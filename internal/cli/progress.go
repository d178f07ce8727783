package cli

import (
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
)

const wipe = "\r\x1b[K"

// progressLine makes way for a question.
type progressLine struct {
	mu                sync.Mutex
	isDrawn, isHidden bool
	// held has the lines of --verbose that wait while a question or another program has the terminal.
	held []string
}

func (p *progressLine) draw(to *os.File, pool *cloud.Pool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.isHidden {
		return
	}
	// The line is left empty when no call is in flight, since a notice may then be printed.
	fmt.Fprint(to, wipe)
	done, asked := pool.Progress()
	p.isDrawn = done < asked
	if p.isDrawn {
		fmt.Fprintf(to, "asking: %d of %d calls", done, asked)
	}
}

func (p *progressLine) hide(from *os.File) (showAgain func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.isDrawn {
		fmt.Fprint(from, wipe)
	}
	p.isHidden = true
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.isHidden = false
		for _, line := range p.held {
			fmt.Fprintln(from, line)
		}
		p.held = nil
	}
}

// printAbove prints a line in the place of the progress line, which the next tick draws again below.
func (p *progressLine) printAbove(to *os.File, line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.isHidden {
		p.held = append(p.held, line)
		return
	}
	if p.isDrawn {
		line = wipe + line
		p.isDrawn = false
	}
	fmt.Fprintln(to, line)
}

// showProgress keeps a line on a terminal up to date, until stop wipes it.
func (a *app) showProgress(pool *cloud.Pool) (stop func()) {
	if !isTerminal(a.Err) || os.Getenv("TERM") == "dumb" {
		return func() {}
	}
	stopped := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		defer fmt.Fprint(a.Err, wipe)
		for ticks := time.Tick(100 * time.Millisecond); ; {
			select {
			case <-stopped:
				return
			case <-ticks:
				a.progress.draw(a.Err, pool)
			}
		}
	})
	return func() {
		close(stopped)
		drawing.Wait()
	}
}
