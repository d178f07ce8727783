package tfconfig

import (
	"bytes"

	"github.com/tfctx/kubectl-tfctx/internal/files"
)

// maxNesting is far above what anyone writes, and far below what would exhaust the parser's stack.
const maxNesting = 10_000

// isTooDeep errs on the side of no: it takes brackets in strings for code.
func isTooDeep(text []byte) bool {
	depth, run := 0, 0
	for _, c := range text {
		switch c {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth = max(depth-1, 0)
		case '!', '?', '-':
			run++
		case '\n':
			run = 0
		}
		if depth+run > maxNesting {
			return true
		}
	}
	return false
}

// maxTokens bounds the parser's memory, which is some 400 bytes for each token
// and so does not follow the size of a file. Ordinary code has this many in 4 MB.
const maxTokens = 1_000_000

// HasTooManyTokens reports whether parsing HCL, JSON or YAML could fill the memory.
// It counts words, punctuation and line ends, also in strings and comments.
func HasTooManyTokens(text []byte) bool {
	if len(text) <= maxTokens {
		return false
	}
	tokens := 0
	wasInWord := false
	for _, c := range text {
		isInWord := c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		continuesWord := isInWord && wasInWord
		if c != ' ' && !continuesWord {
			tokens++
		}
		wasInWord = isInWord
	}
	return tokens > maxTokens
}

// UnparsedBackendFile returns a file of a module that has too many tokens to be
// parsed, and that may have its backend block. It returns "" if there is none.
func UnparsedBackendFile(dir string) string {
	for _, path := range codeFiles(files.Disk{}, dir) {
		text, _ := files.ReadText(path)
		if HasTooManyTokens(text) && bytes.Contains(text, []byte("terraform")) {
			return path
		}
	}
	return ""
}
