package plan

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"strconv"
	"strings"
	"text/template"
	"unicode"

	"github.com/tfctx/kubectl-tfctx/internal/discover"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// Template names new contexts. The zero Template gives the cluster's name.
type Template struct{ parsed *template.Template }

// nameFields are what a [Template] can use.
type nameFields struct {
	Name, Platform, Region, Account, Group, Dir, Workspace string
}

// TemplateFields lists the fields, for help and errors.
const TemplateFields = ".Name .Platform .Region .Account .Group .Dir .Workspace"

// ParseTemplate reads a Go template, and tries it out.
func ParseTemplate(text string) (Template, error) {
	if text == "" {
		return Template{}, nil
	}
	remedy := "write it like '{{.Account}}-{{.Name}}'; the fields are " + TemplateFields
	if strings.Contains(text, "{") && !strings.Contains(text, "{{") {
		return Template{}, problem.New("%q has no field in double braces", text).Try(remedy)
	}
	parsed, err := template.New("name").Funcs(template.FuncMap{"lower": strings.ToLower}).Parse(text)
	if err == nil {
		const long = "0123456789012345678901234567890123456789" // so that slice has something to cut
		err = parsed.Execute(&strings.Builder{}, nameFields{long, long, long, long, long, long, long})
	}
	if err != nil {
		return Template{}, problem.New("%w", err).Try(remedy)
	}
	return Template{parsed}, nil
}

func (t Template) render(id cluster.Identity, label string, source discover.Source) (string, error) {
	f := nameFields{
		Platform: word(string(id.Platform)), Region: word(id.Region), Account: word(id.Account), Group: word(id.Group),
		Workspace: word(source.Workspace),
	}
	if source.Dir != "" {
		f.Dir = word(filepath.Base(source.Dir))
	}
	f.Name = cmp.Or(word(id.Name), word(label), f.Dir, f.Platform)
	if t.parsed == nil {
		return f.Name, nil
	}
	var out strings.Builder
	if err := t.parsed.Execute(&out, f); err != nil {
		return "", problem.New("--name fails for it: %w", err).Try("use fields that this cluster has")
	}
	// An empty field leaves its separator behind.
	name := strings.Trim(plain.Text(out.String()), "-_./ ")
	if name == "" {
		return "", problem.New("--name gives it an empty name").Try("use fields that this cluster has")
	}
	return name, nil
}

// word makes text from a state fit to be typed as part of a name, and unlike
// a flag or a path.
func word(text string) string {
	const maxRunes = 120
	parts := strings.FieldsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) && !strings.ContainsRune("-_.:/@", r)
	})
	runes := []rune(strings.TrimLeft(strings.Join(parts, "-"), "-./"))
	return string(runes[:min(len(runes), maxRunes)])
}

// candidate returns the name that n tries in the given round, or "" to sit it out.
func (n *newcomer) candidate(round int) string {
	m := n.mark
	join := func(parts ...string) string {
		words := []string{n.base}
		for _, part := range parts {
			if part = word(part); part != "" {
				words = append(words, part)
			}
		}
		return strings.Join(words, "-")
	}
	sum := sha256.Sum256([]byte(m.ID + string(m.Fingerprints[0])))
	hash := hex.EncodeToString(sum[:3])
	names := []string{n.base, join(m.Region), join(m.Region, cmp.Or(m.Group, m.Account)), join(m.Region, hash)}
	switch {
	case round >= len(names):
		return join(m.Region, hash, strconv.Itoa(round))
	case round > 0 && names[round] == names[round-1]:
		return ""
	default:
		return names[round]
	}
}

// assignNames gives each newcomer the shortest of its names that no other
// wants, so that the outcome does not depend on their order.
func assignNames(newcomers []*newcomer, taken func(string) bool) {
	const lastFairRound = 3
	given := map[string]bool{}
	for round := 0; len(newcomers) > 0; round++ {
		wanted := map[string]int{}
		for _, n := range newcomers {
			wanted[n.candidate(round)]++
		}
		var waiting []*newcomer
		for _, n := range newcomers {
			name := n.candidate(round)
			if name == "" || taken(name) || given[name] || wanted[name] > 1 && round <= lastFairRound {
				waiting = append(waiting, n)
				continue
			}
			n.name, given[name] = name, true
		}
		newcomers = waiting
	}
}
