package environments

import (
	"cmp"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// This file tells which of a script's commands are for which root.

// command is one line of a script, with the lines that continue it.
type command struct {
	text string
	// root is the real path of the Terraform directory that it plainly runs in, or "" if it may be for any.
	root string
}

// commandsIn splits the text of a script that starts in a directory.
func commandsIn(dir, text string, workingDirs map[int]string) []command {
	var all []command
	var pending string
	for i, line := range strings.Split(text, "\n") {
		line, isContinued := strings.CutSuffix(strings.TrimSpace(line), `\`)
		pending += line + " "
		if isContinued {
			continue
		}
		all = append(all, command{text: pending, root: rootOfCommand(dir, pending, workingDirs[i+1])})
		pending = ""
	}
	return append(all, command{text: pending})
}

// rootOfCommand goes by the command's own cd or -chdir, or else by the working directory of its step.
func rootOfCommand(dir, text, workingDir string) string {
	// What a step writes to GITHUB_ENV is for the later steps, wherever they run.
	if !patterns().ofInterest.MatchString(text) || strings.Contains(text, "GITHUB_ENV") {
		return ""
	}
	target := workingDir
	if patterns().move.MatchString(text) {
		target = onlyDirOf(text)
	}
	// A path with a variable in it names no folder, and so may be that of any root.
	path := filepath.Join(dir, target)
	if target == "" || !tfconfig.IsModule(files.Disk{}, path) {
		return ""
	}
	return files.RealPath(path)
}

// onlyDirOf returns where a command's cd or -chdir goes, or "" if a part of the command may run elsewhere.
func onlyDirOf(text string) string {
	moves := patterns().move.FindAllStringSubmatch(text, -1)
	if len(moves) != 1 {
		return ""
	}
	move, dir := moves[0][0], moves[0][1]
	before, after, _ := strings.Cut(text, move)
	isInSubshell := strings.Count(before, "(") > strings.Count(before, ")") || strings.Contains(before, "`")
	followsAnother := strings.ContainsAny(before, "&;|")
	// Unlike a cd, a -chdir holds for one program only.
	precedesAnother := strings.HasPrefix(move, "-chdir") && strings.ContainsAny(after, "&;|")
	if isInSubshell || followsAnother || precedesAnother {
		return ""
	}
	return dir
}

// workflow is as much of a GitHub workflow as says where its steps run.
type workflow struct {
	Defaults workflowDefaults `yaml:"defaults"`
	Jobs     map[string]struct {
		Defaults workflowDefaults `yaml:"defaults"`
		Steps    []workflowStep   `yaml:"steps"`
	} `yaml:"jobs"`
}

type workflowDefaults struct {
	Run workflowStep `yaml:"run"`
}

type workflowStep struct {
	Dir string    `yaml:"working-directory"`
	Run yaml.Node `yaml:"run"`
}

// workingDirsIn returns the working directories of a workflow's commands, by their line numbers.
func workingDirsIn(text string) map[int]string {
	var w workflow
	if yaml.Unmarshal([]byte(text), &w) != nil {
		return nil
	}
	dirs := map[int]string{}
	for _, job := range w.Jobs {
		for _, step := range job.Steps {
			// After a cd, the step's later lines run somewhere else.
			if patterns().move.MatchString(step.Run.Value) {
				continue
			}
			dir := cmp.Or(step.Dir, job.Defaults.Run.Dir, w.Defaults.Run.Dir)
			first := step.Run.Line
			last := first
			if step.Run.Style == yaml.LiteralStyle {
				last += strings.Count(step.Run.Value, "\n")
			}
			for line := first; line <= last; line++ {
				dirs[line] = dir
			}
		}
	}
	return dirs
}
