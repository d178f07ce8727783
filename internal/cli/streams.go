package cli

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// Streams are the process's standard streams: data goes to Out, status to Err.
type Streams struct{ In, Out, Err *os.File }

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// statusf prints one line of status.
func (s Streams) statusf(format string, args ...any) {
	fmt.Fprintln(s.Err, plain.Text(fmt.Sprintf(format, args...)))
}

// complain prints an error or a warning, with its remedy below.
func (s Streams) complain(kind string, err error) {
	c := yellow
	if kind == "error" {
		c = red
	}
	fmt.Fprintf(s.Err, "%s %s\n", c.paint(kind+":", wantsColour(s.Err)), plain.Text(err.Error()))
	for _, line := range problem.Remedy(err) {
		s.statusf("  %s", line)
	}
}

// printLines prints data, an item a line.
func (s Streams) printLines(lines ...string) error {
	out := bufio.NewWriter(s.Out)
	for _, line := range lines {
		fmt.Fprintln(out, plain.Text(line))
	}
	return out.Flush()
}

// printJSON also escapes the control characters that JSON allows as they are.
func printJSON[T any](w io.Writer, value T) error {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	for _, r := range data.String() {
		if r > '~' && plain.Text(string(r)) == "" {
			fmt.Fprintf(out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.Flush()
}

// colour is the parameter of a terminal's escape sequence.
type colour string

const (
	noColour colour = ""
	red      colour = "31"
	green    colour = "32"
	yellow   colour = "33"
)

func wantsColour(f *os.File) bool {
	return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && isTerminal(f)
}

func (c colour) paint(text string, wanted bool) string {
	if !wanted || c == noColour {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

// row is one line of a table. Its colour is that of its first cell.
type row struct {
	colour colour
	cells  []string
}

// align pads cells into columns, and leaves out the columns that are empty.
func align(rows []row, coloured bool) []string {
	var widths []int
	for _, r := range rows {
		for i := range r.cells {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			r.cells[i] = plain.Text(r.cells[i])
			widths[i] = max(widths[i], utf8.RuneCountInString(r.cells[i]))
		}
	}
	lines := make([]string, len(rows))
	for n, r := range rows {
		var line strings.Builder
		for i, cell := range r.cells {
			if widths[i] == 0 {
				continue
			}
			padding := strings.Repeat(" ", widths[i]-utf8.RuneCountInString(cell)+2)
			line.WriteString(r.colour.paint(cell, coloured && i == 0) + padding)
		}
		lines[n] = strings.TrimRight(line.String(), " ")
	}
	return lines
}

func (s Streams) printTable(rows []row) error {
	if len(rows) == 0 {
		return nil
	}
	_, err := fmt.Fprintln(s.Out, strings.Join(align(rows, wantsColour(s.Out)), "\n"))
	return err
}

// count returns "1 cluster" or "2 clusters".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
