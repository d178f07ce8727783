package cloud

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"slices"
	"strings"
)

// IdentityKey digests all that decides who a login is: some words, the
// variables with the given prefixes, and the content of some files. A change
// to any gives another key, so a cached token never outlives a change of account.
func IdentityKey(words, prefixes, files []string) string {
	variables := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
	})
	slices.Sort(variables)
	digest := sha256.New()
	fmt.Fprintf(digest, "%q %q", words, variables)
	for _, path := range files {
		content, _ := os.ReadFile(path) // absence is a state too
		fmt.Fprintf(digest, " %q %d:%s", path, len(content), content)
	}
	return hex.EncodeToString(digest.Sum(nil))
}
