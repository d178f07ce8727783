//go:build unix

package tunnel

import (
	"os"
	"os/exec"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// guardScript ends its process group once its input closes. That happens however
// this program ends, even by SIGKILL.
const guardScript = `trap '' HUP INT QUIT TERM; read -r line; kill -s TERM 0; sleep 1; kill -s KILL 0`

// group is the process group of a command. It is in the background, where Ctrl-C does not reach it.
type group struct {
	// guard leads the group, and so keeps its number from going to another.
	guard *exec.Cmd

	// turn is held while the group has the terminal. tty is nil at all other times.
	turn          *sync.Mutex
	tty           *os.File
	modes         *term.State
	wantsTerminal bool
}

func startGroup(cmd *exec.Cmd, turn *sync.Mutex) (*group, error) {
	guard := exec.Command("/bin/sh", "-c", guardScript)
	guard.Env = []string{"PATH=/usr/bin:/bin"}
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	// The pipe stays open until the guard is waited for.
	if _, err := guard.StdinPipe(); err != nil {
		return nil, err
	}
	if err := guard.Start(); err != nil {
		return nil, err
	}
	g := &group{guard: guard, turn: turn}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: guard.Process.Pid}
	if err := cmd.Start(); err != nil {
		g.kill()
		return nil, err
	}
	return g, nil
}

// signal has nothing to report, since the only failure is that the group has ended.
func (g *group) signal(s syscall.Signal) { _ = syscall.Kill(-g.guard.Process.Pid, s) }

func (g *group) terminate() {
	g.signal(syscall.SIGTERM)
	g.signal(syscall.SIGCONT)
}

func (g *group) kill() {
	g.signal(syscall.SIGKILL)
	_ = g.guard.Wait() // It has just been killed.
}

// lendTerminalIfAsked puts the group in the foreground once it has tried to use the terminal,
// for which the system stops all of it. It returns false if the terminal is not ours to lend.
func (g *group) lendTerminalIfAsked() bool {
	if g.tty != nil {
		// ssh stops itself again a moment after its group, and Ctrl-Z would leave the terminal with nobody.
		g.signal(syscall.SIGCONT)
		return true
	}
	var status syscall.WaitStatus
	changed, _ := syscall.Wait4(g.guard.Process.Pid, &status, syscall.WNOHANG|syscall.WUNTRACED, nil)
	if changed > 0 && status.Stopped() {
		g.wantsTerminal = true
	}
	if !g.wantsTerminal || !g.turn.TryLock() {
		return true
	}
	isLent := g.lendTerminal()
	if !isLent {
		g.turn.Unlock()
	}
	return isLent
}

func (g *group) lendTerminal() bool {
	tty, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
	if err != nil {
		return false
	}
	fd := int(tty.Fd())
	foreground, foregroundErr := unix.IoctlGetInt(fd, unix.TIOCGPGRP)
	modes, modesErr := term.GetState(fd)
	isOurs := foregroundErr == nil && modesErr == nil && foreground == syscall.Getpgrp()
	if !isOurs || moveToForeground(tty, g.guard.Process.Pid) != nil {
		_ = tty.Close()
		return false
	}
	g.tty = tty
	g.modes = modes
	return true
}

// takeTerminalBack also turns the echo on again, if the command was ended in mid-question.
func (g *group) takeTerminalBack() {
	if g.tty == nil {
		return
	}
	// These fail only if the terminal has gone.
	if moveToForeground(g.tty, syscall.Getpgrp()) == nil {
		_ = term.Restore(int(g.tty.Fd()), g.modes)
	}
	_ = g.tty.Close()
	g.tty = nil
	g.turn.Unlock()
}

// moveToForeground has a short-lived child give the terminal to a group. To do that itself from
// the background, this program would have to ignore SIGTTOU, which the user's shell would inherit.
func moveToForeground(tty *os.File, groupID int) error {
	child := exec.Command("/bin/sh", "-c", ":")
	child.SysProcAttr = &syscall.SysProcAttr{Foreground: true, Ctty: int(tty.Fd()), Pgid: groupID}
	if err := child.Start(); err != nil {
		return err
	}
	// The child may be stopped along with the group that it has joined, so it is not left to end by itself.
	_ = child.Process.Kill()
	_ = child.Wait()
	return nil
}
