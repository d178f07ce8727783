package kubeconfig

import (
	"context"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// fileList is a store's files in order of precedence, each once.
type fileList []*file

// read returns the files once no other program seems to be in the middle of writing one.
func (s Store) read(ctx context.Context) (fileList, error) {
	if len(s.Paths) == 0 {
		return nil, problem.New("there is no home directory to find the kubeconfig in").Try("set KUBECONFIG or pass --kubeconfig")
	}
	if slices.ContainsFunc(s.Paths, isPastedText) {
		return nil, problem.New("the kubeconfig's text has been given in place of its path").
			Try("write it to a file, and name that with KUBECONFIG or --kubeconfig")
	}
	var files fileList
	for _, path := range s.Paths {
		started := time.Now()
		f, err := readFile(path)
		switch {
		case err != nil:
			s.observe(path, "failed", started)
			return nil, err
		case f.info == nil:
			s.observe(path, "missing", started)
		default:
			s.observe(path, "read", started)
		}
		if !slices.ContainsFunc(files, func(seen *file) bool { return seen.real == f.real }) {
			files = append(files, f)
		}
	}
	if f := files.firstUnsettled(); f != nil {
		defer s.observe(f.path, "waited for, as another program may be writing it", time.Now())
		return files, files.settle(ctx)
	}
	return files, nil
}

// isPastedText reports whether a path is really a kubeconfig or a piece of one, as
// happens with a pipeline's secrets. No message may quote such a path.
func isPastedText(path string) bool {
	const (
		longestLikelyPath = 1024
		// This is how "apiVersion" starts in base64.
		encodedStart = "YXBpVmVyc2lv"
	)
	looksLikeText := strings.Contains(path, "\n") || strings.HasPrefix(path, `{"`) || strings.HasPrefix(path, encodedStart)
	return (looksLikeText || len(path) > longestLikelyPath) && !exists(path)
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
