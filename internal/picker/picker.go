// Package picker lets a person choose a line by typing a part of it.
package picker

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"

	fzf "github.com/junegunn/fzf/src"
)

// ErrCancelled means that nothing was chosen.
var ErrCancelled = errors.New("nothing was chosen")

// Pick returns the index of the chosen line. It runs the user's own fzf if
// there is one, and otherwise the same program as a library. Either draws on
// the controlling terminal.
func Pick(header string, lines []string, stderr io.Writer) (int, error) {
	// A hidden first field carries each line's index, and the user's own
	// options must not change what is printed.
	args := []string{
		"--delimiter=\t", "--with-nth=2..", "--header=" + header, "--prompt=context> ", "--tiebreak=begin,index",
		"--height=50%", "--reverse", "--no-multi", "--no-print-query", "--no-expect", "--preview=",
	}
	if os.Getenv("NO_COLOR") != "" {
		args = append(args, "--no-color")
	}
	numbered := make([]string, len(lines))
	for i, line := range lines {
		numbered[i] = fmt.Sprintf("%d\t%s", i, line)
	}

	var chosen string
	var code int
	program, err := exec.LookPath("fzf")
	if err == nil {
		chosen, code, err = runProgram(program, args, numbered, stderr)
	} else {
		chosen, code, err = runLibrary(args, numbered)
	}
	if code == fzf.ExitNoMatch || code == fzf.ExitInterrupt {
		return 0, ErrCancelled
	}
	if err != nil {
		return 0, fmt.Errorf("fzf: %w", err)
	}
	number, _, _ := strings.Cut(chosen, "\t")
	i, err := strconv.Atoi(number)
	if err != nil || i < 0 || i >= len(lines) {
		return 0, ErrCancelled
	}
	return i, nil
}

func runProgram(program string, args, lines []string, stderr io.Writer) (chosen string, code int, err error) {
	cmd := exec.Command(program, args...)
	cmd.Stdin = strings.NewReader(strings.Join(lines, "\n"))
	cmd.Stderr = stderr
	out, err := cmd.Output()
	return string(out), cmd.ProcessState.ExitCode(), err
}

func runLibrary(args, lines []string) (chosen string, code int, err error) {
	options, err := fzf.ParseOptions(false, args)
	if err != nil {
		return "", fzf.ExitError, err
	}
	options.Input = make(chan string, len(lines))
	options.Output = make(chan string, 1)
	for _, line := range lines {
		options.Input <- line
	}
	close(options.Input)
	code, err = fzf.Run(options)
	close(options.Output)
	return <-options.Output, code, err
}
