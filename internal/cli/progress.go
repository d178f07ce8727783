package cli

import (
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
)

// showProgress keeps a line on a terminal up to date, until stop wipes it.
func (s Streams) showProgress(pool *cloud.Pool) (stop func()) {
	if !isTerminal(s.Err) || os.Getenv("TERM") == "dumb" {
		return func() {}
	}
	const wipe = "\r\x1b[K"
	stopped := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		defer fmt.Fprint(s.Err, wipe)
		for ticks := time.Tick(100 * time.Millisecond); ; {
			select {
			case <-stopped:
				return
			case <-ticks:
				// The line is left empty when no call is in flight, since a notice may then be printed.
				fmt.Fprint(s.Err, wipe)
				if done, asked := pool.Progress(); done < asked {
					fmt.Fprintf(s.Err, "asking: %d of %d calls", done, asked)
				}
			}
		}
	})
	return func() {
		close(stopped)
		drawing.Wait()
	}
}
