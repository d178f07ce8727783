// Package glob matches names against shell-style patterns.
package glob

import (
	"path"
	"strings"
)

// IsPattern reports whether s has a wildcard.
func IsPattern(s string) bool { return strings.ContainsAny(s, "*?[") }

// Match is [path.Match] for names that are not paths: "*" matches "/" too, and
// brackets also match themselves, as in module.team["dev"].*.
func Match(pattern, name string) bool {
	pattern = strings.ReplaceAll(pattern, "/", "\x00")
	name = strings.ReplaceAll(name, "/", "\x00")
	literal := strings.NewReplacer(`\`, `\\`, "[", `\[`).Replace(pattern)
	asClass, _ := path.Match(pattern, name) // a malformed class is only literal
	asLiteral, _ := path.Match(literal, name)
	return asClass || asLiteral
}

// Any reports whether any of the patterns matches any of the names that are
// not empty.
func Any(patterns []string, names ...string) bool {
	for _, pattern := range patterns {
		for _, name := range names {
			if name != "" && Match(pattern, name) {
				return true
			}
		}
	}
	return false
}
