// Package picker lets a person choose a line by typing a part of it.
package picker

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"

	fzf "github.com/junegunn/fzf/src"
)

// ErrCancelled means that nothing was chosen.
var ErrCancelled = errors.New("nothing was chosen")

// Menu is what there is to choose from. None of its texts may have a tab or a line break.
type Menu struct {
	// Noun says what an item is.
	Noun, Header string
	Items        []Item
}

// Item is one line. Its details are shown, each on a line, while it is under the cursor.
type Item struct {
	Line    string
	Details []string
}

// previewOptions has fzf print the hidden fields of a line, which it quotes for the shell itself.
func (m Menu) previewOptions() []string {
	if len(m.Items) == 0 || len(m.Items[0].Details) == 0 {
		return []string{"--preview="}
	}
	var commands []string
	for i := range m.Items[0].Details {
		command := `printf '%%s\n' {%d}`
		if runtime.GOOS == "windows" {
			command = "echo {%d}"
		}
		commands = append(commands, fmt.Sprintf(command, i+3))
	}
	return []string{"--preview=" + strings.Join(commands, " && "), fmt.Sprintf("--preview-window=down,%d,border-top,nohidden", len(commands))}
}

// Pick returns the index of the chosen line. It runs the user's own fzf if
// there is one, and otherwise the same program as a library. Either draws on
// the controlling terminal.
func Pick(m Menu, stderr io.Writer) (int, error) {
	// A hidden first field carries each line's index, and the user's own
	// options must not change what is printed.
	args := []string{
		"--delimiter=\t", "--with-nth=2", "--header=" + m.Header, "--prompt=" + m.Noun + "> ", "--tiebreak=begin,index",
		"--height=50%", "--reverse", "--no-multi", "--no-print-query", "--no-expect",
	}
	args = append(args, m.previewOptions()...)
	if os.Getenv("NO_COLOR") != "" {
		args = append(args, "--no-color")
	}
	numbered := make([]string, len(m.Items))
	for i, item := range m.Items {
		numbered[i] = strings.Join(append([]string{strconv.Itoa(i), item.Line}, item.Details...), "\t")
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
	if err != nil || i < 0 || i >= len(m.Items) {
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
