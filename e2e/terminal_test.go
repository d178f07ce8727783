//go:build e2e

package e2e

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/plain"
)

// terminal is a shell in a real terminal, which tmux provides.
type terminal struct {
	user

	tmux string
}

const prompt = "ready>"

// open starts a shell, has it run a line, and waits for its prompt.
func (u user) open(shell, setup string) terminal {
	u.Helper()
	t := terminal{u, "/usr/bin/tmux -u -f /dev/null -S " + filepath.Join(u.TempDir(), "s") + " "}
	u.run(t.tmux + "new-session -d -x 160 -y 50 " + shell)
	u.Cleanup(func() { _ = exec.Command("sh", "-c", t.tmux+"kill-server").Run() })
	t.enter(setup + "; clear")
	t.await(`\A` + prompt + `\s*\z`)
	return t
}

// typ types text as it is.
func (t terminal) typ(text string) { t.run(t.tmux + "send-keys -l -- " + plain.Shell(text)) }

// press presses keys by tmux's names for them.
func (t terminal) press(keys string) { t.run(t.tmux + "send-keys " + keys) }

func (t terminal) enter(line string) {
	t.typ(line)
	t.press("Enter")
}

// await waits until the screen matches a pattern.
func (t terminal) await(pattern string) {
	t.Helper()
	want := regexp.MustCompile(pattern)
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(50 * time.Millisecond) {
		screen := t.run(t.tmux + "capture-pane -p")
		if want.MatchString(screen) {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("want %s on the screen:\n%s", pattern, screen)
		}
	}
}

// clear abandons the line, and empties the screen.
func (t terminal) clear() {
	t.Helper()
	t.press("C-e C-u")
	t.enter("clear")
	t.await(`\A` + prompt + `\s*\z`)
}
