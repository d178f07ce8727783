package tfconfig

import (
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/files"
)

// Versions is what a root's lock file and its modules say of providers' versions, by type.
type Versions struct{ locked, constraints map[string]string }

func readLockFile(reader files.Reader, dir string) Versions {
	v := Versions{locked: map[string]string{}, constraints: map[string]string{}}
	// There is no lock file before init.
	lock, _ := Parse(reader, filepath.Join(dir, ".terraform.lock.hcl"))
	for _, block := range BlocksIn(lock, "provider", "source") {
		v.locked[path.Base(block.Labels[0])] = Literal(block.Body, "version")
	}
	return v
}

func (v Versions) addConstraints(m *Module) {
	for _, r := range m.Required {
		v.constraints[r.Type] += "," + r.Version
	}
	for _, block := range m.Providers {
		v.constraints[m.TypeOf(block.Labels[0])] += "," + block.Literal("version")
	}
}

// IsLocked reports whether the lock file has a provider.
func (v Versions) IsLocked(provider string) bool { return v.locked[provider] != "" }

// Below reports whether a provider is locked to, or else constrained to, a
// version before a major one.
func (v Versions) Below(provider string, major int) bool {
	if v.IsLocked(provider) {
		return Below(v.locked[provider], major)
	}
	return Below(v.constraints[provider], major)
}

// Below reports whether a constraint allows only versions before a major one.
func Below(constraint string, major int) bool {
	for clause := range strings.SplitSeq(strings.ReplaceAll(constraint, " ", ""), ",") {
		version := strings.TrimLeft(clause, "=!<>~v")
		first, rest, _ := strings.Cut(version, ".")
		n, err := strconv.Atoi(first)
		operator := strings.TrimSuffix(clause, version)
		if err != nil || strings.HasPrefix(operator, ">") || operator == "!=" {
			continue
		}
		stopsAtMajor := operator == "<" && n == major && strings.Trim(rest, "0.") == ""
		if n < major || stopsAtMajor {
			return true
		}
	}
	return false
}
