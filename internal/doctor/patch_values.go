package doctor

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfctx/kubectl-tfctx/internal/hcledit"
)

// changeValue adds the edits that give an argument another value, unless they would break it or repeat a secret.
func (x *patch) changeValue(f *hcledit.File, before *node, value string) {
	if _, faults := hclsyntax.ParseExpression([]byte(value+"\n"), "", hcl.InitialPos); faults.HasErrors() {
		x.leave(notWrittenOut)
		return
	}
	if len(hcledit.Comments(value)) < len(f.CommentsIn(before.inner)) {
		x.leave(dropsComment)
	}
	edits, written := f.Change(before.inner, value)
	isRepeated := func(secret hcledit.Span) bool { return secret.Start < written.End && secret.End > written.Start }
	if written.Start < written.End && slices.ContainsFunc(secretsIn(before.name, value), isRepeated) {
		x.leave(writesSecret)
	}
	x.add(edits...)
}
