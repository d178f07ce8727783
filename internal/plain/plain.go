// Package plain keeps text from outside as text: in a terminal, in a shell
// and in YAML.
package plain

import (
	"bytes"
	"strconv"
	"strings"
	"unicode"

	"sigs.k8s.io/yaml"
)

// Text removes what could move a terminal's cursor, change its colours or
// reorder a line.
func Text(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return -1
		}
		return r
	}, s)
}

// Shell quotes s as one word of a command that the user may paste.
func Shell(s string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:@+,", r)
	}
	if s != "" && !strings.ContainsFunc(s, special) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// LooksTyped reports whether some YAML reader might take s, unquoted, for
// anything but a string. It covers YAML 1.1, which kubectl and the vendors'
// Python tools speak, and errs towards yes.
func LooksTyped(s string) bool {
	if s == "" {
		return true
	}
	if len(s) <= len("false") {
		switch strings.ToLower(s) {
		case "y", "n", "yes", "no", "on", "off", "true", "false", "null", "~", "=", "<<", ".inf", "+.inf", "-.inf", ".nan":
			return true
		}
	}
	if !strings.ContainsRune("0123456789+-.", rune(s[0])) {
		return false
	}
	if _, err := strconv.ParseUint(strings.ReplaceAll(strings.TrimLeft(s, "+-"), "_", ""), 0, 64); err == nil {
		return true
	}
	// The parser of kubectl also takes a sign after the 0b of a binary number.
	digits, isBinary := strings.CutPrefix(strings.ReplaceAll(s, "_", ""), "0b")
	if _, err := strconv.ParseInt(digits, 2, 64); isBinary && err == nil {
		return true
	}
	// Decimals, exponents, base 60 and timestamps.
	return strings.Trim(s, "0123456789+-._:eEtTZ ") == ""
}

// SurvivesRewrite reports whether kubectl still reads s as a string after a vendor's
// tool has rewritten the kubeconfig. Those tools quote only what their own version
// of YAML takes for a number or a boolean, and kubectl's takes more.
func SurvivesRewrite(s string) bool {
	isWholeNumber := strings.Trim(s, "0123456789") == "" && !strings.HasPrefix(s, "0")
	isQuotedByAll := isWholeNumber || s == "true" || s == "false" || s == "null"
	if isQuotedByAll || !LooksTyped(s) {
		return true
	}
	// What is no YAML without its quotes keeps them.
	asJSON, err := yaml.YAMLToJSON([]byte(s))
	return err != nil || bytes.HasPrefix(asJSON, []byte(`"`))
}

// Strings returns words of a named type as plain strings.
func Strings[S ~string](words []S) []string {
	out := make([]string, len(words))
	for i, word := range words {
		out[i] = string(word)
	}
	return out
}
