package cli

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tfctx/kubectl-tfctx/completion"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

const program = "kubectl-tfctx"

func (a *app) completionCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "completion",
		Short: "Set up shell completion",
		Long: `Set up shell completion.

"kubectl tfctx <Tab>" needs kubectl's own completion and, once, "completion
install". "kubectl-tfctx <Tab>" needs the script for your shell.

For a short name, add "alias tfctx=kubectl-tfctx" after the script. bash also
needs "complete -o default -F __kubectl_tfctx_complete tfctx".`,
		Example: examples("", "completion install"),
		Args:    unknownCommand,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.installCommand())
	for _, shell := range []struct{ name, extension, file, line string }{
		{"bash", "bash", "~/.bashrc", `eval "$(kubectl tfctx completion bash)"`},
		{"zsh", "zsh", "~/.zshrc, after compinit", "source <(kubectl tfctx completion zsh)"},
		{"fish", "fish", "~/.config/fish/config.fish", "kubectl tfctx completion fish | source"},
		{"powershell", "ps1", "$PROFILE", "kubectl tfctx completion powershell | Out-String | Invoke-Expression"},
	} {
		cmd.AddCommand(&cobra.Command{
			Use:     shell.name,
			Short:   "Print the script that completes kubectl-tfctx in " + shell.name,
			Example: examples("In "+shell.file, shell.line),
			Args:    arguments(0, 0, "no argument"),
			RunE: func(*cobra.Command, []string) error {
				script, err := completion.Scripts.ReadFile(program + "." + shell.extension)
				if err == nil {
					_, err = a.Out.Write(script)
				}
				return err
			},
		})
	}
	return cmd
}

func (a *app) installCommand() *cobra.Command {
	var dir string
	cmd := &cobra.Command{
		Use:   "install",
		Short: `Let kubectl complete "kubectl tfctx"`,
		Long: `Put kubectl_complete-tfctx, which kubectl asks for a plugin's completions, on
PATH. It is a small script that finds the plugin each time, so it outlives upgrades.`,
		Example: examples("", "completion install", "For every user", "completion install --dir /usr/local/bin"),
		Args:    arguments(0, 0, "no argument"),
		RunE:    func(*cobra.Command, []string) error { return a.installHelper(dir) },
	}
	cmd.Flags().StringVar(&dir, "dir", "", "the `DIR` to put it in (default: ~/.local/bin or ~/bin if on PATH, else beside the plugin)")
	return cmd
}

// helperDir chooses a directory that is the user's own and on PATH.
func helperDir() string {
	own := []string{filepath.Join(home(), ".local", "bin"), filepath.Join(home(), "bin")}
	if i := slices.IndexFunc(own, isOnPath); i >= 0 {
		return own[i]
	}
	// Not os.Executable: that follows krew's link into a directory that an upgrade removes.
	plugin, err := exec.LookPath(program)
	if err != nil {
		return own[0]
	}
	// krew refuses to run if its bin has a file while it has no plugin. That
	// cannot happen where it is installed as a plugin itself.
	dir := filepath.Dir(plugin)
	if receipts, _ := filepath.Glob(filepath.Join(dir, "..", "receipts", "*.yaml")); len(receipts) > 0 &&
		!slices.ContainsFunc(receipts, func(path string) bool { return filepath.Base(path) == "krew.yaml" }) {
		return own[0]
	}
	return dir
}

func isOnPath(dir string) bool {
	dir = files.RealPath(dir)
	return slices.ContainsFunc(filepath.SplitList(os.Getenv("PATH")), func(entry string) bool { return files.RealPath(entry) == dir })
}

func (a *app) installHelper(dir string) error {
	if dir == "" {
		dir = helperDir()
	}
	name := "kubectl_complete-tfctx"
	if runtime.GOOS == "windows" {
		name += ".cmd"
	}
	path := filepath.Join(dir, name)
	if err := writeHelper(path); err != nil {
		return problem.New("cannot write %s: %w", path, problem.OS(err)).Try("name another directory on PATH with --dir")
	}
	a.statusf("installed %s; kubectl's own completion must be on too: see kubectl completion --help", newPlaces().short(path))

	if !isOnPath(dir) {
		a.complain("warning", problem.New("%s is not on PATH, so kubectl will not find it", dir).Try("add it to PATH"))
	}
	return nil
}

// writeHelper replaces a helper for this plugin, and nothing else.
func writeHelper(path string) error {
	script, err := completion.Scripts.ReadFile(filepath.Base(path))
	if err != nil {
		return err
	}
	old, err := os.ReadFile(path)
	switch {
	case err == nil && !bytes.Contains(old, []byte("__complete")):
		return errors.New("something else of that name is there")
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	_ = os.Remove(path) // it may be a link to the plugin itself
	return os.WriteFile(path, script, 0o755)
}
