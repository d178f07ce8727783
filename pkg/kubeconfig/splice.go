package kubeconfig

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tfctx/kubectl-tfctx/internal/batch"
)

// skeleton starts a file. Its lists are not null, which gcloud and aws choke on.
const skeleton = "apiVersion: v1\nkind: Config\nclusters: []\ncontexts: []\nusers: []\ncurrent-context: \"\"\n"

// splicer collects replacements in a text whose other bytes are to stay.
type splicer struct {
	*index

	cuts []cut
	// tail goes after everything else.
	tail []byte
}

type cut struct {
	span

	text []byte
}

// splice applies edits by replacing the lines of the entries that change.
func splice(text []byte, e edits) ([]byte, error) {
	x, ok := newIndex(text)
	if ok && len(x.top) == 0 {
		x, ok = newIndex((&splicer{index: x, tail: []byte(skeleton)}).result().bytes())
	}
	if !ok {
		return nil, errShape
	}
	pieces, err := x.splice(e)
	return pieces.bytes(), err
}

func (x *index) splice(e edits) (content, error) {
	s := &splicer{index: x}
	for _, section := range sections() {
		if err := s.editList(section.key(), e.in(section.key())); err != nil {
			return nil, err
		}
	}
	if e.current != nil {
		value, err := encodeYAML(stringNode(*e.current))
		if err != nil {
			return nil, err
		}
		s.setValue(currentKey, strings.TrimSuffix(string(value), "\n"))
	}
	return s.result(), nil
}

// setValue replaces what follows a top-level key on its line, up to a comment.
func (s *splicer) setValue(key, value string) {
	if value != "" {
		value = " " + value
	}
	t, ok := s.top[key]
	if !ok {
		s.tail = append(s.tail, key+":"+value+"\n"...)
		return
	}
	if s.text[t.value.end-1] == '\n' {
		value += "\n" // a block scalar takes its line ending with it
	}
	s.cuts = append(s.cuts, cut{span{t.start + len(key) + len(":"), t.value.end}, []byte(value)})
}

func (s *splicer) editList(key string, changes []edit) error {
	list := s.lists[key]
	var added []*yaml.Node
	left := len(list.entries)
	for _, e := range changes {
		if e.before == nil {
			added = append(added, e.after)
			continue
		}
		i, ok := list.byName[e.name]
		if !ok {
			return errShape
		}
		replacement := cut{span: list.entries[i].span}
		if e.after == nil {
			left--
		} else {
			var err error
			replacement.text, err = list.patched(s.text[replacement.start:replacement.end], e)
			if err != nil {
				return err
			}
		}
		s.cuts = append(s.cuts, replacement)
	}

	if len(added) == 0 {
		if left == 0 && len(changes) > 0 {
			s.setValue(key, "[]")
		}
		return nil
	}
	text, err := batch.Map(added, list.render)
	head, present := s.top[key]
	end := head.end
	if len(list.entries) == 0 {
		s.setValue(key, "")
	} else {
		end = list.entries[len(list.entries)-1].end
	}
	if present {
		s.cuts = append(s.cuts, cut{span{end, end}, text})
	} else {
		s.tail = append(s.tail, text...)
	}
	return err
}

// patched returns the lines of an entry after an edit.
func (s *list) patched(lines []byte, e edit) ([]byte, error) {
	documents, err := parseDocuments(lines)
	if err != nil {
		return nil, err
	}
	item := documents[0].Content[0].Content[0]
	patch(item, e.before, e.after)
	return s.render([]*yaml.Node{item})
}

// render writes entries at the list's indentation.
func (s *list) render(items []*yaml.Node) ([]byte, error) {
	text, err := encodeYAML(&yaml.Node{Kind: yaml.SequenceNode, Content: items})
	if err != nil || s.dash == 0 {
		return text, err
	}
	var out []byte
	for line := range bytes.Lines(text) {
		if len(line) > len("\n") {
			out = append(out, strings.Repeat(" ", s.dash)...)
		}
		out = append(out, line...)
	}
	return out, nil
}

func (s *splicer) result() content {
	var out content
	ended := true
	add := func(piece []byte) {
		if len(piece) > 0 {
			out = append(out, piece)
			ended = piece[len(piece)-1] == '\n'
		}
	}
	slices.SortStableFunc(s.cuts, func(a, b cut) int { return cmp.Compare(a.start, b.start) })
	at, end := 0, len(s.text)
	for _, c := range append(s.cuts, cut{span{end, end}, s.tail}) {
		add(s.text[at:c.start])
		// Whole lines cannot follow a last line that lacks its ending.
		if c.start == end && !ended && bytes.HasSuffix(c.text, []byte("\n")) {
			add(withNewlinesOf(s.text, []byte("\n")))
		}
		add(withNewlinesOf(s.text, c.text))
		at = c.end
	}
	return out
}
