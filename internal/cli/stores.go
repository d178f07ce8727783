package cli

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/private"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/terminal"
	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
)

// store is the kubeconfig that kubectl would use.
func (a *app) store() kubeconfig.Store {
	flag := a.kubeconfig
	// A shell expands no ~ in --kubeconfig=~/x, nor in a line that is being completed.
	if rest, ok := strings.CutPrefix(flag, "~/"); ok {
		flag = filepath.Join(home(), rest)
	}
	paths := kubeconfig.Paths(flag, os.Getenv("KUBECONFIG"), home())
	for i, path := range paths {
		if strings.HasPrefix(path, "~") {
			paths[i] = a.literalTilde(path)
		}
	}
	return a.storeOf(paths)
}

// literalTilde returns the file that kubectl means by a path whose ~ no shell has
// expanded, and warns once. Printed as it is, the path would pass for one under home.
func (a *app) literalTilde(path string) string {
	actual := files.RealPath(path)
	a.tildeWarning.Do(func() {
		a.complain("warning", problem.New("kubectl does not expand the ~ in the kubeconfig's path %s, so that is the file %s", path, actual).
			Try("write $HOME in place of ~"))
	})
	return actual
}

// pinned returns the private kubeconfig of the enclosing shell or exec, if that
// is the one that kubectl would use.
func (a *app) pinned() (private.Kubeconfig, bool) {
	k, ok := private.Enclosing()
	return k, ok && a.kubeconfig == "" && os.Getenv("KUBECONFIG") == k.Path
}

// userStore is the user's own kubeconfig, without a terminal's overlay, and even
// inside a shell whose private one will vanish. It keeps backups.
func (a *app) userStore() kubeconfig.Store {
	s := a.store()
	if k, ok := a.pinned(); ok {
		s = a.storeOf(k.Origin)
	}
	_, s.Paths = terminal.Split(s.Paths)
	if len(s.Paths) == 0 {
		s.Paths = kubeconfig.Paths("", "", home())
	}
	s.BackupDir = filepath.Join(stateDir(s), "backups")
	return s
}

func (a *app) storeOf(paths []string) kubeconfig.Store {
	return kubeconfig.Store{Paths: paths, Observe: a.recordKubeconfig, Notify: func(message string) { a.statusf("%s", message) }}
}

// stateDir is where we keep what belongs to a kubeconfig and is not in it.
func stateDir(s kubeconfig.Store) string {
	enclosing, ok := private.Enclosing()
	xdg, local := os.Getenv("XDG_STATE_HOME"), os.Getenv("LOCALAPPDATA")
	overlay, _ := terminal.Split(s.Paths)
	switch {
	case overlay.Path != "":
		return overlay.Dir()
	case ok && s.Target() == enclosing.Path:
		return enclosing.Dir()
	case filepath.IsAbs(xdg):
		return filepath.Join(xdg, "tfctx")
	case runtime.GOOS == "windows" && local != "":
		return filepath.Join(local, "tfctx")
	case home() != "" && home() != "/":
		return filepath.Join(home(), ".local", "state", "tfctx")
	default: // a container's user may have no home
		return filepath.Join(filepath.Dir(s.Target()), ".tfctx")
	}
}

// home is the directory that kubectl looks for .kube in, or "".
func home() string {
	if dir := os.Getenv("HOME"); dir != "" { // on Windows too, kubectl tries this first
		return dir
	}
	dir, _ := os.UserHomeDir()
	return dir
}
