package wrapper

import (
	"path/filepath"
	"slices"
	"strings"
)

// FindProfile returns the AWS profile that a wrapper is known to name, and the wrapper
// with {{.Profile}} in its place. Only aws-vault is known; any other comes back as it is.
func FindProfile(words []string) (Template, string) {
	start := slices.Index(words, "exec")
	if start < 1 || strings.TrimSuffix(filepath.Base(words[0]), ".exe") != "aws-vault" {
		return words, ""
	}
	flagsWithValue := []string{"-d", "--duration", "--region", "--prompt", "--backend"}
	flagsAlone := []string{"-n", "--no-session", "--ec2-server", "--ecs-server", "--lazy", "--stdout", "--debug"}
	for i := start + 1; i < len(words); i++ {
		word := words[i]
		switch {
		case slices.Contains(flagsWithValue, word):
			i++
		case slices.Contains(flagsAlone, word), strings.HasPrefix(word, "--") && strings.Contains(word, "="):
		case isPlainWord(word):
			template := slices.Clone(words)
			template[i] = "{{.Profile}}"
			return template, word
		default:
			// After a flag that is not known, the next word may be that flag's value.
			return words, ""
		}
	}
	return words, ""
}
