// Package fifo opens a file that may be a named pipe, without waiting for ever.
package fifo

import (
	"errors"
	"io/fs"
	"os"
	"time"
)

// patience is how long a named pipe may be without a writer.
const patience = 2 * time.Second

var errNoWriter = errors.New("it is a named pipe, and nothing writes to it")

// Open is [os.Open], except that it gives up on a named pipe that no program
// opens for writing. A writer that is there may take as long as it likes.
func Open(path string) (*os.File, error) {
	info, err := os.Stat(path)
	if err != nil || info.Mode()&fs.ModeNamedPipe == 0 {
		return os.Open(path)
	}

	type result struct {
		file *os.File
		err  error
	}
	opened := make(chan result)
	abandoned := make(chan struct{})
	go func() {
		file, err := os.Open(path)
		select {
		case opened <- result{file: file, err: err}:
		case <-abandoned:
			file.Close()
		}
	}()
	select {
	case r := <-opened:
		return r.file, r.err
	case <-time.After(patience):
		close(abandoned)
		return nil, &fs.PathError{Op: "open", Path: path, Err: errNoWriter}
	}
}
