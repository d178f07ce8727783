package tfconfig

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfctx/kubectl-tfctx/internal/files"
)

// backendHeader matches the start of a backend, state_store or cloud block, in HCL or JSON, with any sort of quotes.
var backendHeader = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(backend|state_store)[ \t]*[^\w\s={.]|\b(backend|state_store)[ \t]+\w+[ \t]*\{|\bcloud("\s*:|[ \t]*\{)`)
})

// BackendFault returns a fault in a module's code that may hide its backend block, or a part of it,
// from [BackendBlocks]. Other faults do not count, so that a module may be in the middle of an edit.
func BackendFault(dir string) error {
	for _, path := range codeFiles(files.Disk{}, dir) {
		text, err := files.ReadText(path)
		if err != nil {
			return unreadable(path, err)
		}
		if !mayHaveBackend(text) {
			continue
		}
		body, err := parse(text, path)
		var fault SyntaxError
		if errors.As(err, &fault) && !hasBackendAbove(body, fault.Line) {
			return fault
		}
	}
	return nil
}

func mayHaveBackend(text []byte) bool {
	// Zero bytes mean an encoding in which no word can be looked for.
	if bytes.IndexByte(text, 0) >= 0 {
		return true
	}
	return bytes.Contains(text, []byte("terraform")) && backendHeader().Match(text)
}

// hasBackendAbove reports whether a backend block ends before a line.
func hasBackendAbove(body hcl.Body, line int) bool {
	endsAbove := func(block *hcl.Block) bool {
		native, isNative := block.Body.(*hclsyntax.Body)
		return isNative && native.EndRange.End.Line < line
	}
	for _, terraform := range BlocksIn(body, "terraform") {
		if slices.ContainsFunc(backendBlocksIn(terraform.Body), endsAbove) {
			return true
		}
	}
	return false
}
