package doctor

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfctx/kubectl-tfctx/internal/hcledit"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

// This file takes the secrets out of a whole file, since a diff shows the lines around a change.

var (
	// secretInComment matches code that has been commented out, and a note such as "password: abc".
	secretInComment = pattern(`://[^/]*@|PRIVATE KEY|(?i)(secret|pass|token|key)[\w-]*"?\s*[=:]`)
	// secretDocument matches a text of several lines that holds a secret without naming it.
	secretDocument = pattern(`PRIVATE KEY|kind"?\s*[:=]\s*"?Secret`)
	// secretInCommand matches a flag or a header with a secret after it.
	secretInCommand = pattern(`(?i)--[\w-]*(secret|password|token|key)\s|--from-literal|authorization:|\slogin\s.*-p\s`)
)

// fileWithoutSecrets keeps every line in its place.
func fileWithoutSecrets(content []byte) string {
	file := hcledit.New("", content)
	text := bytes.TrimPrefix(content, []byte("\ufeff"))
	// A file is changed only if it can be parsed, before and after.
	parsed, _ := hclsyntax.ParseConfig(text, "", hcl.InitialPos)
	body, _ := parsed.Body.(*hclsyntax.Body)

	var edits []hcledit.Edit
	mask := func(secret hcledit.Span, placeholder string) {
		edits = append(edits, file.Replace(secret, placeholder+strings.Repeat("\n", strings.Count(file.Text(secret), "\n"))))
	}
	secrets := secretsInBody(body, text, false)
	for _, secret := range secrets {
		mask(secret, secretPlaceholder)
	}
	for _, comment := range file.CommentsIn(hcledit.Span{End: len(text)}) {
		isAround := func(s hcledit.Span) bool { return s.Start <= comment.Start && comment.Start < s.End }
		if secretInComment().MatchString(file.Text(comment)) && !slices.ContainsFunc(secrets, isAround) {
			mask(comment, "# (as it is)")
		}
	}
	// None of these overlap.
	masked, _ := hcledit.Apply(content, edits)
	return string(masked)
}

// secretsInBody takes every literal for a secret in a block that is for secrets, apart from its metadata.
func secretsInBody(body *hclsyntax.Body, text []byte, isForSecrets bool) []hcledit.Span {
	isForSecrets = isForSecrets || body.Attributes["sensitive"] != nil
	// A helm setting or a container's variable has its name in one argument and its value in another.
	label := body.Attributes["name"]
	hasSecretValue := label != nil && tfeval.IsSecretName(unquotedSource(label.Expr, text))
	var secrets []hcledit.Span
	for name, attribute := range body.Attributes {
		at := hcledit.SpanOf(attribute.Expr.Range())
		value := string(text[at.Start:at.End])
		holdsData := isForSecrets && !slices.Contains([]string{"description", "name", "source", "type", "version"}, name)
		looksSecret := secretDocument().MatchString(value) || secretInCommand().MatchString(value)
		if (holdsData || looksSecret || hasSecretValue && name == "value") && hasLiteral(attribute.Expr) {
			secrets = append(secrets, at)
			continue
		}
		if tfeval.IsSecretName(name) && !tfeval.MayNameSecret(name) {
			continue
		}
		for _, secret := range secretsIn(name, value) {
			secrets = append(secrets, hcledit.Span{Start: at.Start + secret.Start, End: at.Start + secret.End})
		}
	}
	for _, block := range body.Blocks {
		names := strings.Join(append([]string{block.Type}, block.Labels...), " ")
		holdsSecrets := tfeval.IsSecretName(names) || strings.Contains(names, "sensitive")
		secrets = append(secrets, secretsInBody(block.Body, text, holdsSecrets || isForSecrets && block.Type != "metadata")...)
	}
	return secrets
}
