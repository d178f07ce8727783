package kubeconfig

import (
	"bytes"
	"context"
	"slices"
)

// CurrentOutline is an [Store.Outline] that is sure to have only the current context. It passes
// over most of a large file, and so over any fault there, to be quick enough for a prompt.
func (s Store) CurrentOutline() (*Outline, error) {
	files, err := s.read(context.Background())
	if err != nil {
		return nil, err
	}
	var excerpts []excerpt
	for _, f := range files {
		excerpts = append(excerpts, newExcerpt(f))
	}
	// The first reading finds the name, and the second its entry.
	if heads, err := outlineOfExcerpts(excerpts, ""); err == nil && heads.Current != "" {
		found, err := outlineOfExcerpts(excerpts, heads.Current)
		if err == nil && found.Has(found.Current) {
			// Load gives the whole kubeconfig, and not the excerpts.
			found.files = files
			return found, nil
		}
	}
	return files.outline()
}

// excerpt has two of a file's top-level keys, with their lines. They are nil for a file that is read whole.
type excerpt struct {
	file              *file
	current, contexts []byte
}

func newExcerpt(f *file) excerpt {
	// Below this size there is nothing to gain.
	const small = 16 << 10
	if len(f.data) < small {
		return excerpt{file: f}
	}
	text, _ := decode(f.data)
	return excerpt{file: f, current: sectionOf(text, currentKey), contexts: sectionOf(text, contextsKey)}
}

func outlineOfExcerpts(excerpts []excerpt, name string) (*Outline, error) {
	var files fileList
	for _, e := range excerpts {
		files = append(files, e.withOnly(name))
	}
	return files.outline()
}

// withOnly returns a file that has the current context and the context of one name, which may be "".
func (e excerpt) withOnly(name string) *file {
	if e.contexts == nil {
		return e.file
	}
	text := slices.Concat([]byte("kind: Config\napiVersion: v1\n"), e.current, []byte("\ncontexts:"))
	if name == "" {
		return &file{path: e.file.path, data: text}
	}

	_, entries, _ := bytes.Cut(e.contexts, []byte("\n"))
	dash := slices.Concat([]byte("\n"), entries[:indentOf(entries)], []byte("- "))
	isFound := false
	for entry := range bytes.SplitSeq(e.contexts, dash) {
		if hasNameLine(entry, name) {
			text = slices.Concat(text, dash, entry)
			isFound = true
		}
	}
	// The entry may be laid out in another way.
	if !isFound && bytes.Contains(e.contexts, []byte(name)) {
		return e.file
	}
	return &file{path: e.file.path, data: append(text, '\n')}
}

func hasNameLine(entry []byte, name string) bool {
	for {
		_, rest, hasKey := bytes.Cut(entry, []byte("name: "))
		if !hasKey {
			return false
		}
		value, _, _ := bytes.Cut(rest, []byte("\n"))
		if string(bytes.Trim(value, "\"' \r")) == name {
			return true
		}
		entry = rest
	}
}

// sectionOf returns a top-level key with all its lines, or nil.
func sectionOf(text []byte, key string) []byte {
	start := indexOfLine(text, key+":")
	if start < 0 {
		return nil
	}
	end := start
	for line := range bytes.Lines(text[start:]) {
		if end > start && line[0] != ' ' && keyLength(bytes.TrimRight(line, "\r\n")) > 0 {
			break
		}
		end += len(line)
	}
	return text[start:end]
}

// indexOfLine returns where the first line starts that has a prefix, or -1.
func indexOfLine(text []byte, prefix string) int {
	if bytes.HasPrefix(text, []byte(prefix)) {
		return 0
	}
	i := bytes.Index(text, []byte("\n"+prefix))
	if i < 0 {
		return -1
	}
	return i + 1
}
