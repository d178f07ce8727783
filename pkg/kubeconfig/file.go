package kubeconfig

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/fifo"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// file is one kubeconfig as it was read.
type file struct {
	// path is as the user gave it, and real is where it leads.
	path, real string
	// info is nil for a file that does not exist.
	info fs.FileInfo
	data []byte
	// readAt is when this content was first seen.
	readAt time.Time

	parsed *api.Config
	// indexed is nil for a file that only a parser can read, and until isIndexed is set.
	indexed   *index
	isIndexed bool
}

func readFile(path string) (*file, error) {
	f := &file{path: path, real: realPath(path), readAt: time.Now()}
	info, err := os.Stat(path)
	if err == nil {
		f.info = info
		err = f.readContent()
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, problem.New("cannot read kubeconfig %s: %w", path, problem.OS(err)).
			Try("name a readable file with --kubeconfig or KUBECONFIG")
	}
	return f, nil
}

// maxSize has room for some 50,000 contexts.
const maxSize = 256 << 20

var errTooLarge = errors.New("it is larger than 256 MiB")

// readContent also ends on a pipe or a device, whose size is not known beforehand.
func (f *file) readContent() error {
	if f.info.Size() > maxSize {
		return errTooLarge
	}
	disk, err := fifo.Open(f.path)
	if err != nil {
		return err
	}
	defer disk.Close()
	data := bytes.NewBuffer(make([]byte, 0, f.info.Size()+bytes.MinRead))
	if _, err := data.ReadFrom(io.LimitReader(disk, maxSize+1)); err != nil {
		return err
	}
	if data.Len() > maxSize {
		return errTooLarge
	}
	f.data = data.Bytes()

	// The file may have been emptied since it was looked at, and its time must tell.
	info, err := disk.Stat()
	if err != nil {
		return err
	}
	f.info = info
	return nil
}

// config parses the file, once.
func (f *file) config() (*api.Config, error) {
	if f.parsed != nil {
		return f.parsed, nil
	}
	config, err := f.parse()
	if err != nil {
		return nil, problem.New("kubeconfig %s is broken: %w", f.path, err).
			Try("mend it, or name another with --kubeconfig; nothing was changed")
	}
	for _, s := range sections() {
		s.setOrigin(config, f.path)
	}
	f.parsed = config
	return config, nil
}

func (f *file) parse() (*api.Config, error) {
	if x := f.indexWithContexts(); x != nil {
		if config, isRead := x.quickConfig(); isRead {
			return config, nil
		}
	}
	return parse(f.data)
}

// index indexes the file's lines, once. It returns nil if only a parser can read them.
func (f *file) index() *index {
	if !f.isIndexed {
		f.isIndexed = true
		text, _ := decode(f.data)
		if x, ok := newIndex(text); ok {
			f.indexed = x
		}
	}
	return f.indexed
}

// indexWithContexts is nil too for a file with no contexts. That may be no kubeconfig at all, which only clientcmd can tell.
func (f *file) indexWithContexts() *index {
	x := f.index()
	if x == nil || len(x.lists[contextsKey].entries) == 0 {
		return nil
	}
	return x
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// realPath follows symlinks, also to a file that is yet to be created.
func realPath(path string) string {
	const maxLinks = 40
	for range maxLinks {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			path = resolved
			break
		}
		if dir := filepath.Dir(path); dir != path && !isSymlink(path) {
			path = filepath.Join(realPath(dir), filepath.Base(path))
			break
		}
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(realPath(filepath.Dir(path)), target)
		}
		path = target
	}
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

func isSymlink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

// isCurrent reports whether the file on disk is as it was read. It compares
// bytes, since a write in place may change neither size nor time. It compares
// the time too, since a file that is empty again is not one that has stayed empty.
func (f *file) isCurrent() bool {
	disk, err := os.Open(f.path)
	if err != nil {
		return f.info == nil && errors.Is(err, fs.ErrNotExist)
	}
	defer disk.Close()
	info, err := disk.Stat()
	if err != nil || f.info == nil || realPath(f.path) != f.real {
		return false
	}
	if !info.ModTime().Equal(f.info.ModTime()) {
		return false
	}
	f.info = info
	rest, buffer := f.data, make([]byte, min(len(f.data)+1, 64<<10))
	for {
		n, err := disk.Read(buffer)
		var same bool
		rest, same = bytes.CutPrefix(rest, buffer[:n])
		if !same || err != nil {
			return same && len(rest) == 0 && errors.Is(err, io.EOF)
		}
	}
}
