package backend

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/workdir"
)

// OpenByProgram returns a directory's backend as terraform, tofu or terragrunt
// reads it. That runs whatever the checkout has them run. direct is the same
// backend as it is read without them, or nil if it cannot be.
func OpenByProgram(dir workdir.Dir, overrides []string, direct *Backend) (*Backend, error) {
	record, err := recordedConfig(dir)
	if err != nil {
		return nil, err
	}
	if len(overrides) > 0 {
		return nil, problem.New("--cli reads the state that init chose, and cannot follow --backend-config").Run("%s", dir.Command("init -backend-config=..."))
	}
	b := &Backend{
		Type:  cmp.Or(record.Type, blockConfig(dir).Type),
		store: program{dir: dir, name: dir.Program(), direct: direct},
	}
	if direct != nil {
		b.Profile = direct.Profile
		b.Trusted = direct.Trusted
		b.Settings = direct.Settings
	}
	return b, nil
}

type program struct {
	dir    workdir.Dir
	name   string
	direct *Backend
}

// key is the direct backend's, since a state is the same source whoever fetches it.
func (p program) key(workspace string) string {
	if p.direct == nil {
		return ""
	}
	return p.direct.Key(workspace)
}

// open looks before it pulls: pulling a workspace that is missing would create it.
func (p program) open(ctx context.Context, workspace string) (io.ReadCloser, error) {
	if workspace != tfconfig.DefaultWorkspace {
		if names, err := p.workspaces(ctx); err != nil {
			return nil, err
		} else if !slices.Contains(names, workspace) {
			return nil, fs.ErrNotExist
		}
	}
	// A cloud block with a name has no default workspace, and refuses to be told of one.
	if workspace == tfconfig.DefaultWorkspace && p.dir.SelectedWorkspace() == tfconfig.DefaultWorkspace {
		workspace = ""
	}
	state, err := p.run(ctx, workspace, "state", "pull")
	return io.NopCloser(bytes.NewReader(state)), err
}

func (p program) workspaces(ctx context.Context) ([]string, error) {
	out, err := p.run(ctx, "", "workspace", "list")
	if err != nil && strings.Contains(err.Error(), "workspaces not supported") {
		return []string{tfconfig.DefaultWorkspace}, nil
	}
	return listedWorkspaces(string(out)), err
}

// listedWorkspaces reads what "workspace list" prints. The list ends at an empty
// line, after which there may be a note about TF_WORKSPACE.
func listedWorkspaces(output string) []string {
	var names []string
	for line := range strings.Lines(output) {
		words := strings.Fields(strings.TrimPrefix(line, "*"))
		if len(words) == 0 && len(names) > 0 {
			break
		}
		if len(words) == 1 {
			names = append(names, words[0])
		}
	}
	return names
}

func (p program) run(ctx context.Context, workspace string, args ...string) ([]byte, error) {
	what := p.name + " " + strings.Join(args, " ")
	// Terragrunt's --non-interactive would answer yes, even to creating a bucket.
	if p.name == "terragrunt" {
		args = append([]string{"run", "--no-auto-init", "--tf-forward-stdout", "--no-color", "--"}, args...)
	}
	cmd := exec.CommandContext(ctx, p.name, args...)
	cmd.Dir = p.dir.Named
	cmd.WaitDelay = time.Second
	cmd.Env = p.environment(cmd.Environ(), workspace)
	out, err := cloud.Output(ctx, cmd)
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, problem.New("%s failed: %.200s", what, headline(failure)).Try("it is never initialised for you; if it has to be, run: " + p.dir.Command("init"))
	} else if err != nil {
		return nil, problem.New("%s cannot be run: %s", p.name, problem.OS(err)).Try("install it, or put it on PATH")
	}
	return out, nil
}

// environment returns the variables for a run in a workspace, or in none if that is "".
func (p program) environment(inherited []string, workspace string) []string {
	// A cloud block may take its workspace's name from the user's variable.
	if workspace == "" && blockConfig(p.dir).Type == "cloud" {
		workspace = os.Getenv("TF_WORKSPACE")
	}
	// The variable is never left empty, because a cloud block would take that for a name.
	env := slices.DeleteFunc(inherited, func(variable string) bool { return strings.HasPrefix(variable, "TF_WORKSPACE=") })
	if workspace != "" {
		env = append(env, "TF_WORKSPACE="+workspace)
	}
	return append(env, "TF_INPUT=0", "TF_CLI_ARGS=-no-color", "CHECKPOINT_DISABLE=1", "TG_NON_INTERACTIVE=false")
}

// headline returns an error's summary. What follows it may quote a secret, from the code or from a URL.
func headline(failure *exec.ExitError) string {
	stderr := string(failure.Stderr)
	if strings.Contains(stderr, "workspaces not supported") {
		return "workspaces not supported"
	}
	_, rest, ok := strings.Cut(stderr, "Error: ")
	if !ok {
		return failure.String()
	}
	return strings.TrimSpace(rest[:strings.IndexAny(rest+"\n", ":\"\n")])
}
