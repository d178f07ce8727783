// Command record draws a terminal's transcript as an animated SVG, for "make recording".
//
//	record <TRANSCRIPT >PICTURE
//
// A line that starts with "$ " is typed, and any other appears at once. The picture opens
// on the finished screen, which is also what a viewer without animation shows.
package main

import (
	"fmt"
	"html"
	"io"
	"log"
	"os"
	"strings"
	"time"
	"unicode/utf8"
)

// The screen's width is in characters, and the other sizes are in pixels.
const (
	columns    = 104
	charWidth  = 8
	lineHeight = 19
	margin     = 16
	width      = columns*charWidth + 2*margin
)

const (
	keystroke   = 50 * time.Millisecond
	readingTime = 1500 * time.Millisecond
	// holdTime is how long the finished screen stays before it is typed again.
	holdTime = 6 * time.Second
)

const style = `text{font:13.3px ui-monospace,Menlo,Consolas,"DejaVu Sans Mono",monospace;white-space:pre;fill:#c9d1d9}
rect{fill:#161b22}
.command{fill:#79c0ff}.good{fill:#7ee787}.bad{fill:#ff7b72}
@media (prefers-reduced-motion:reduce){rect{animation:none!important}}
`

// row is one row of the screen. It is uncovered from start to end, in as many steps.
type row struct {
	text, class string
	start, end  time.Duration
	steps       int
}

func main() {
	log.SetFlags(0)
	transcript, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	if len(transcript) == 0 {
		log.Fatal("usage: record <TRANSCRIPT >PICTURE")
	}
	if _, err := os.Stdout.WriteString(draw(schedule(string(transcript)))); err != nil {
		log.Fatal(err)
	}
}

// schedule lays the transcript out in rows, and says when each appears.
func schedule(transcript string) []row {
	var rows []row
	now := holdTime
	for line := range strings.SplitSeq(strings.TrimSpace(transcript), "\n") {
		class := classOf(line)
		if class != "command" {
			for _, text := range wrap(line) {
				rows = append(rows, row{text: text, class: class, start: now, end: now + keystroke, steps: 1})
			}
			continue
		}
		if len(rows) > 0 {
			rows = append(rows, row{})
			now += readingTime
		}
		keys := utf8.RuneCountInString(line)
		end := now + time.Duration(keys)*keystroke
		rows = append(rows, row{text: line, class: class, start: now, end: end, steps: keys})
		now = end + 6*keystroke
	}
	return rows
}

// classOf chooses a line's colour.
func classOf(line string) string {
	switch {
	case strings.HasPrefix(line, "$ "):
		return "command"
	case strings.HasPrefix(line, "+ "):
		return "good"
	case strings.HasPrefix(line, "stop "), strings.HasPrefix(line, "verdict: stop"):
		return "bad"
	default:
		return "plain"
	}
}

// wrap breaks a line that is wider than the screen, at a space if it has one.
func wrap(line string) []string {
	if len(line) <= columns {
		return []string{line}
	}
	space := strings.LastIndex(line[:columns], " ")
	if space < 0 {
		return []string{line}
	}
	return append([]string{line[:space]}, wrap(line[space+1:])...)
}

// draw writes each row's text, and over it a cover that slides away to the right.
func draw(rows []row) string {
	loop := rows[len(rows)-1].end + keystroke
	percent := func(at time.Duration) float64 { return 100 * at.Seconds() / loop.Seconds() }

	var frames, shapes strings.Builder
	for i, r := range rows {
		if r.text == "" {
			continue
		}
		top := margin + i*lineHeight
		length := utf8.RuneCountInString(r.text) * charWidth
		fmt.Fprintf(&shapes, `<text x="%d" y="%d" textLength="%d" class="%s">%s</text>`+"\n",
			margin, top+14, length, r.class, html.EscapeString(r.text))
		// A cover rests just past the end of its text.
		fmt.Fprintf(&shapes, `<rect x="%d" y="%d" width="%d" height="%d" style="animation:r%d %.2fs step-end infinite"/>`+"\n",
			margin+length, top, length, lineHeight, i, loop.Seconds())
		fmt.Fprintf(&frames, "@keyframes r%d{%.2f%%,%.2f%%{transform:translateX(-%dpx);animation-timing-function:steps(%d)}%.2f%%{transform:none}}\n",
			i, percent(holdTime), percent(r.start), length, r.steps, percent(r.end))
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" xml:space="preserve" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d">
<style>
%[3]s%[4]s</style>
<rect width="%[1]d" height="%[2]d" rx="6"/>
%[5]s</svg>
`, width, len(rows)*lineHeight+2*margin, style, &frames, &shapes)
}
