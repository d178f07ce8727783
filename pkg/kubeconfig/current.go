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
	linesOf, isSplit := splitTopLevel(text)
	if !isSplit {
		return excerpt{file: f}
	}
	return excerpt{file: f, current: linesOf[currentKey], contexts: linesOf[contextsKey]}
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
	for entry := range bytes.SplitSeq(e.contexts, dash) {
		if hasNameLine(entry, name) {
			text = slices.Concat(text, dash, entry)
		}
	}
	short := &file{path: e.file.path, data: append(text, '\n')}
	// The entry may be laid out in another way, and the line that has its name may be another entry's.
	if !definesContext(short, name) && bytes.Contains(e.contexts, []byte(name)) {
		return e.file
	}
	return short
}

func definesContext(f *file, name string) bool {
	o, err := fileList{f}.outline()
	return err == nil && o.Has(name)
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

// splitTopLevel returns the lines of each top-level key. It returns false if only a parser
// can tell which lines count, as with a repeated key, a quoted key or a second document.
func splitTopLevel(text []byte) (linesOf map[string][]byte, isSplit bool) {
	linesOf = map[string][]byte{}
	var key string
	var start, end int
	for line := range bytes.Lines(text) {
		lineStart := end
		end += len(line)
		if !isAtTopLevel(line) {
			continue
		}
		line = bytes.TrimRight(line, " \r\n")
		if key == "" && string(line) == "---" {
			continue
		}
		if key != "" {
			linesOf[key] = text[start:lineStart]
		}
		key = string(line[:keyLength(line)])
		if key == "" || linesOf[key] != nil {
			return nil, false
		}
		start = lineStart
	}
	linesOf[key] = text[start:]
	return linesOf, true
}

// isAtTopLevel reports whether a line is not indented, empty, a comment or an item of a list.
func isAtTopLevel(line []byte) bool {
	switch line[0] {
	case ' ', '\r', '\n', '#':
		return false
	default:
		return !bytes.HasPrefix(line, []byte("- "))
	}
}
