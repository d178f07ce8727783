// Package settings reads the user's settings file and a project's. Keys are
// named as the flags are. docs/settings.md has the format.
package settings

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/filter"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/verbose"
)

// User is the user's own file.
type User struct {
	Name         string   `yaml:"name"`
	TrustServers []string `yaml:"trust-server"`
	Sources      []Source `yaml:"sources"`
	Rules        []Rule   `yaml:"rules"`
}

// Source is a standing one, which "sync --all" reads.
type Source struct {
	Paths         []string `yaml:"path"`
	Recursive     bool     `yaml:"recursive"`
	Workspace     string   `yaml:"workspace"`
	AllWorkspaces bool     `yaml:"all-workspaces"`
	BackendConfig []string `yaml:"backend-config"`
	Env           string   `yaml:"env"`
	AllEnvs       bool     `yaml:"all-envs"`

	Clouds        []string `yaml:"cloud"`
	Refresh       bool     `yaml:"refresh"`
	Profiles      []string `yaml:"aws-profile"`
	Regions       []string `yaml:"aws-region"`
	Subscriptions []string `yaml:"azure-subscription"`
	Projects      []string `yaml:"gcp-project"`

	Name          string `yaml:"name"`
	filter.Filter `yaml:",inline"`
}

// Project is a checkout's file. It may come from anyone, so it can choose no
// login or server, and its backend settings are trusted no more than the code's.
type Project struct {
	Labels        `yaml:",inline"`
	filter.Filter `yaml:",inline"`

	Rules []struct {
		Match   Match `yaml:"match"`
		Protect bool  `yaml:"protect"`
		Labels  `yaml:",inline"`
	} `yaml:"rules"`

	// Expect has the patterns that check holds the roots in and below the file's directory to.
	Expect []string `yaml:"expect"`
	// Envs has, by name, the environments of the roots in and below the file's directory.
	Envs map[string]Environment `yaml:"envs"`
	// Doctor changes what the doctor command reports, and nothing else.
	Doctor Doctor `yaml:"doctor"`
	// Dir is the directory that has the file.
	Dir string `yaml:"-"`
}

// Environment is one that a project declares.
type Environment struct {
	VarFiles      []string `yaml:"var-file"`
	BackendConfig []string `yaml:"backend-config"`
	Workspace     string   `yaml:"workspace"`
	Expect        []string `yaml:"expect"`
}

// OnlyExpects reports whether the entry leaves the environment to be found, and only adds to it what check expects.
func (e Environment) OnlyExpects() bool {
	return len(e.Expect) > 0 && len(e.VarFiles)+len(e.BackendConfig) == 0 && e.Workspace == ""
}

// ProjectFile is the name of a project's file.
const ProjectFile = ".tfctx.yaml"

// ProjectFileIn returns the path of the project's file in a directory.
func ProjectFileIn(dir string) string { return eitherSpelling(filepath.Join(dir, ProjectFile)) }

// UserFile returns the path of the user's file, or "" if they have no home.
func UserFile(home string) string { return eitherSpelling(usualUserFile(home)) }

func usualUserFile(home string) string {
	xdg, appData := os.Getenv("XDG_CONFIG_HOME"), os.Getenv("APPDATA")
	switch {
	case filepath.IsAbs(xdg):
		return filepath.Join(xdg, "tfctx", "config.yaml")
	case runtime.GOOS == "windows" && appData != "":
		return filepath.Join(appData, "tfctx", "config.yaml")
	case home != "":
		return filepath.Join(home, ".config", "tfctx", "config.yaml")
	default:
		return ""
	}
}

// eitherSpelling returns the path of a .yaml file, or that of its .yml namesake if only that exists.
func eitherSpelling(path string) string {
	short := strings.TrimSuffix(path, ".yaml") + ".yml"
	if path != "" && !files.Exists(path) && files.Exists(short) {
		return short
	}
	return path
}

// ReadUser reads the user's file, which need not exist.
func ReadUser(log *verbose.Log, home string) (User, error) {
	path := UserFile(home)
	started := time.Now()
	u, err := read[User](path)
	log.RecordOnce(verbose.Settings, started, path, verbose.Outcome(err))
	if errors.Is(err, fs.ErrNotExist) {
		return User{}, nil
	}
	for n, source := range u.Sources {
		if len(source.Paths)+len(source.Clouds) == 0 {
			return u, problem.New("%s: source %d has no path and no cloud", path, n+1).Try("give it one of the two")
		}
		for i, given := range source.Paths {
			if rest, ok := strings.CutPrefix(given+"/", "~/"); ok {
				source.Paths[i] = filepath.Join(home, rest)
			} else if !filepath.IsAbs(given) && !strings.Contains(given, "://") {
				source.Paths[i] = filepath.Join(filepath.Dir(path), given)
			}
		}
	}
	return u, err
}

// ReadProject reads the nearest project file in or above dir, within its repository.
func ReadProject(log *verbose.Log, dir string) (Project, error) {
	for dir != "" {
		started := time.Now()
		path := ProjectFileIn(dir)
		p, err := read[Project](path)
		if !errors.Is(err, fs.ErrNotExist) {
			log.RecordOnce(verbose.Project, started, path, verbose.Outcome(err))
			p.Dir = dir
			return p, err
		}
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil || filepath.Dir(dir) == dir {
			break
		}
		dir = filepath.Dir(dir)
	}
	return Project{}, nil
}

// Labels are the choices that a project may make.
type Labels struct {
	Name      string `yaml:"name"`
	Namespace string `yaml:"namespace"`
}

func (l Labels) over(lower Labels) Labels {
	return Labels{cmp.Or(l.Name, lower.Name), cmp.Or(l.Namespace, lower.Namespace)}
}
