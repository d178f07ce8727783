package tfconfig

import (
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Requirements is what a module says of its providers' versions.
type Requirements struct {
	// HasBlock is set when the module has a required_providers block.
	HasBlock bool
	// constraints has an entry, perhaps empty, for each provider in that block,
	// and locked the version of each in the lock file.
	constraints, locked map[string]string
}

// ReadRequirements reads a module's required_providers and its lock file.
func ReadRequirements(dir string) Requirements {
	r := Requirements{constraints: map[string]string{}, locked: map[string]string{}}
	for _, terraform := range Blocks(dir, "terraform") {
		for _, block := range BlocksIn(terraform.Body, "required_providers") {
			r.HasBlock = true
			attributes, _ := block.Body.JustAttributes()
			for name, attribute := range attributes {
				r.constraints[name] = constraintIn(attribute.Expr)
			}
		}
	}
	if text, err := ReadText(filepath.Join(dir, ".terraform.lock.hcl")); err == nil {
		lock, _ := hclsyntax.ParseConfig(text, "", hcl.InitialPos)
		for _, block := range BlocksIn(lock.Body, "provider", "source") {
			r.locked[path.Base(block.Labels[0])] = Literal(block.Body, "version")
		}
	}
	return r
}

// constraintIn reads an entry: an object, or in old code the constraint alone.
func constraintIn(entry hcl.Expression) string {
	pairs, _ := hcl.ExprMap(entry)
	for _, pair := range pairs {
		if literal(pair.Key) == "version" {
			return literal(pair.Value)
		}
	}
	return literal(entry)
}

// Declares reports whether a provider is in required_providers.
func (r Requirements) Declares(provider string) bool {
	_, ok := r.constraints[provider]
	return ok
}

// Below reports whether a provider is locked to, or else constrained to, a
// version before a major one.
func (r Requirements) Below(provider string, major int) bool {
	constraint := r.constraints[provider]
	if locked := r.locked[provider]; locked != "" {
		constraint = locked
	}
	for clause := range strings.SplitSeq(strings.ReplaceAll(constraint, " ", ""), ",") {
		version := strings.TrimLeft(clause, "=!<>~v")
		first, rest, _ := strings.Cut(version, ".")
		n, err := strconv.Atoi(first)
		if operator := strings.TrimSuffix(clause, version); err != nil || strings.HasPrefix(operator, ">") || operator == "!=" {
			continue
		} else if n < major || operator == "<" && n == major && strings.Trim(rest, "0.") == "" {
			return true
		}
	}
	return false
}
