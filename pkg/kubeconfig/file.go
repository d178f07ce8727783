package kubeconfig

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// file is one kubeconfig as it was read.
type file struct {
	// path is as the user gave it, and real is where it leads.
	path, real string
	// info is nil for a file that does not exist.
	info fs.FileInfo
	data []byte

	parsed *api.Config
}

func readFile(path string) (*file, error) {
	f := &file{path: path, real: realPath(path)}
	info, err := os.Stat(path)
	if err == nil {
		f.info = info
		f.data, err = readBounded(path, info)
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

// readBounded also ends on a pipe or a device, whose size is not known beforehand.
func readBounded(path string, info fs.FileInfo) ([]byte, error) {
	if info.Size() > maxSize {
		return nil, errTooLarge
	}
	if info.Mode().IsRegular() {
		return os.ReadFile(path)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxSize+1))
	if len(data) > maxSize {
		return nil, errTooLarge
	}
	return data, err
}

// config parses the file, once.
func (f *file) config() (*api.Config, error) {
	if f.parsed != nil {
		return f.parsed, nil
	}
	config, err := parse(f.data)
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

// fileList is a store's files in order of precedence, each once.
type fileList []*file

func (s Store) read() (fileList, error) {
	if len(s.Paths) == 0 {
		return nil, problem.New("there is no home directory to find the kubeconfig in").Try("set KUBECONFIG or pass --kubeconfig")
	}
	var files fileList
	for _, path := range s.Paths {
		f, err := readFile(path)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(files, func(seen *file) bool { return seen.real == f.real }) {
			files = append(files, f)
		}
	}
	return files, nil
}

// refresh reads the files again and reports whether any differs.
func (files fileList) refresh() (changed bool, err error) {
	for _, f := range files {
		if f.info != nil && !f.info.Mode().IsRegular() {
			continue // a pipe can be read only once
		}
		if f.isCurrent() {
			continue
		}
		now, err := readFile(f.path)
		if err != nil {
			return false, err
		}
		*f, changed = *now, true
	}
	return changed, nil
}

// isCurrent reports whether the file on disk is as it was read. It compares
// bytes, since a write in place may change neither size nor time.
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

// target is the file of [Store.Target].
func (files fileList) target() *file {
	for _, f := range files {
		if f.info != nil {
			return f
		}
	}
	return files[len(files)-1]
}

func (files fileList) merge() (*api.Config, error) {
	merged := api.NewConfig()
	for _, f := range slices.Backward(files) {
		config, err := f.config()
		if err != nil {
			return nil, err
		}
		for _, s := range sections() {
			for _, name := range s.names(config) {
				s.copy(merged, config, name)
			}
		}
		if config.CurrentContext != "" {
			merged.CurrentContext = config.CurrentContext
		}
	}
	return merged, nil
}
