package tfconfig

import (
	"path"
	"path/filepath"
	"slices"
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

// clause is one part of a version constraint, such as ">= 2.1".
type clause struct {
	operator string
	major    int
	// rest is what follows the major version and its dot.
	rest string
}

// clausesOf leaves out what names no version, such as a Git branch.
func clausesOf(constraint string) []clause {
	var clauses []clause
	for text := range strings.SplitSeq(strings.ReplaceAll(constraint, " ", ""), ",") {
		version := strings.TrimLeft(text, "=!<>~")
		first, rest, _ := strings.Cut(strings.TrimPrefix(version, "v"), ".")
		major, err := strconv.Atoi(first)
		if err == nil {
			clauses = append(clauses, clause{operator: strings.TrimSuffix(text, version), major: major, rest: rest})
		}
	}
	return clauses
}

func (c clause) isBelow(major int) bool {
	if strings.HasPrefix(c.operator, ">") || c.operator == "!=" {
		return false
	}
	stopsAtMajor := c.operator == "<" && c.major == major && strings.Trim(c.rest, "0.") == ""
	return c.major < major || stopsAtMajor
}

// Below reports whether a provider's constraint allows only versions before a major one.
func Below(constraint string, major int) bool {
	return slices.ContainsFunc(clausesOf(constraint), func(c clause) bool { return c.isBelow(major) })
}

// CallsBelow reports whether a module call allows only versions before a major one.
func CallsBelow(call *Block, major int) bool {
	return slices.ContainsFunc(clausesOfCall(call), func(c clause) bool {
		// For a module, unlike a provider, init puts no upper limit on "~> 17".
		isOpenEnded := c.operator == "~>" && c.rest == ""
		return c.isBelow(major) && !isOpenEnded
	})
}

// CallsFrom reports whether a module call allows only a major version and later ones.
func CallsFrom(call *Block, major int) bool {
	return slices.ContainsFunc(clausesOfCall(call), func(c clause) bool {
		isLowerLimit := !strings.HasPrefix(c.operator, "<") && c.operator != "!="
		return isLowerLimit && c.major >= major
	})
}

// clausesOfCall goes by the call's version or, if it has none, by a Git ref that is a version.
func clausesOfCall(call *Block) []clause {
	if call.Has("version") {
		return clausesOf(call.Literal("version"))
	}
	_, ref, _ := strings.Cut(call.Literal("source"), "ref=")
	if !strings.Contains(ref, ".") {
		return nil
	}
	return clausesOf(ref)
}
