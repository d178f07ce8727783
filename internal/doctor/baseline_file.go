package doctor

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

const (
	// baselineKind tells a baseline from any other JSON, such as a state.
	baselineKind    = "tfctx-baseline"
	baselineVersion = 1
)

// baselineHeader is what every version of the format has.
type baselineHeader struct {
	Kind    string `json:"kind"`
	Version int    `json:"version"`
}

type baselineFile struct {
	baselineHeader

	Findings []BaselineEntry `json:"findings"`
}

// ReadBaseline reads the baseline at a path.
func ReadBaseline(path string) (Baseline, error) {
	entries, err := readBaselineEntries(path)
	if err == nil {
		return Baseline{Path: path, Entries: entries}, nil
	}
	command := "kubectl tfctx doctor --write-baseline " + plain.Shell(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Baseline{}, problem.New("%s: there is no such baseline", path).
			Try("to make it, run with the same directories and flags: " + command)
	}
	return Baseline{}, problem.New("%s: %w", path, err).
		Try("check the path; if it is right, restore the file, or remove it and run: " + command)
}

func readBaselineEntries(path string) ([]BaselineEntry, error) {
	text, err := files.ReadText(path)
	if err != nil {
		return nil, problem.OS(err)
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, errors.New("it is empty, and so is not a baseline")
	}

	// The decoder's own messages quote the file, which may be one with secrets.
	var header baselineHeader
	err = json.Unmarshal(text, &header)
	if syntaxErr, isSyntax := errors.AsType[*json.SyntaxError](err); isSyntax {
		line := 1 + bytes.Count(text[:max(syntaxErr.Offset-1, 0)], []byte("\n"))
		return nil, fmt.Errorf("it is not a baseline: line %d is not valid JSON", line)
	}
	if err != nil || header.Kind != baselineKind {
		return nil, errors.New("it is not a baseline")
	}
	if header.Version != baselineVersion {
		return nil, fmt.Errorf("it is a baseline of version %d, and this tfctx reads only version %d", header.Version, baselineVersion)
	}

	var file baselineFile
	err = json.Unmarshal(text, &file)
	if err != nil || file.Findings == nil {
		return nil, errors.New(`the baseline is broken: "findings" is not a list of entries`)
	}
	for i, entry := range file.Findings {
		if entry.Root == "" || entry.Rule == "" || entry.File == "" || !slices.Contains(Severities(), entry.Severity) {
			return nil, fmt.Errorf("the baseline is broken: entry %d needs a root, a rule, a file and a severity", i+1)
		}
	}
	return file.Findings, nil
}

// Write replaces the baseline's file in one step. It refuses a file that is anything else than a baseline.
func (b Baseline) Write() error {
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(b.Path); err == nil {
		mode = info.Mode().Perm()
		if err := b.checkReplaceable(info); err != nil {
			return problem.New("%s is left as it is: %w", b.Path, err).Try("name another file, or remove this one first")
		}
	}

	file := baselineFile{
		baselineHeader: baselineHeader{Kind: baselineKind, Version: baselineVersion},
		Findings:       b.Entries,
	}
	text, err := json.MarshalIndent(file, "", "  ")
	if err != nil {
		return err
	}
	if err := files.Replace(b.Path, append(text, '\n'), mode); err != nil {
		return problem.New("%s: the baseline cannot be written: %w", b.Path, problem.OS(err)).
			Try("check that its folder exists, and that you may write there")
	}
	return nil
}

func (b Baseline) checkReplaceable(info fs.FileInfo) error {
	if !info.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	_, err := readBaselineEntries(b.Path)
	return err
}
