package hcledit_test

import (
	"strings"
	"testing"

	"github.com/tfctx/kubectl-tfctx/internal/hcledit"
)

type editing func(*hcledit.File, hcledit.Span) []hcledit.Edit

func remove(f *hcledit.File, s hcledit.Span) []hcledit.Edit { return f.Remove(s) }

func cut(f *hcledit.File, s hcledit.Span) []hcledit.Edit {
	edit, _ := f.Cut(s)
	return []hcledit.Edit{edit}
}

func addArgument(f *hcledit.File, s hcledit.Span) []hcledit.Edit {
	edit, _ := f.AddArgumentAfter(s, "y", "2")
	return []hcledit.Edit{edit}
}

func addAfter(f *hcledit.File, s hcledit.Span) []hcledit.Edit {
	return []hcledit.Edit{f.AddBlockAfter(s, "n {\n  y = 2\n}\n")}
}

func addFirst(f *hcledit.File, _ hcledit.Span) []hcledit.Edit {
	return []hcledit.Edit{f.AddBlockFirst("n {}\n")}
}

func emptyBraces(f *hcledit.File, s hcledit.Span) []hcledit.Edit {
	return []hcledit.Edit{f.Replace(f.WithBraces(s), "{}")}
}

func changeTo(text string) editing {
	return func(f *hcledit.File, s hcledit.Span) []hcledit.Edit {
		edits, _ := f.Change(s, text)
		return edits
	}
}

// TestEdits edits the part of each file that is between « and ».
func TestEdits(t *testing.T) {
	tests := []struct {
		name       string
		edit       editing
		file, want string
	}{
		{"remove after a byte order mark", remove, "\ufeffa {\r\n\t«x = 1»\r\n}", "\ufeffa {\r\n}"},
		{"remove a spare blank line", remove, "a {\n  w = 0\n\n  «x = 1»\n}\n", "a {\n  w = 0\n}\n"},
		{"remove keeps comments", remove, "a {\n  «x = [ # é\n    1,\n  ]» // b\n}\n", "a {\n  # é\n  // b\n}\n"},
		{"remove keeps a long comment", remove, "a {\n  «x = 1» /* b\n  c */\n}\n", "a {\n  /* b\n  c */\n}\n"},
		{"cut takes the comment above", cut, "# top\n\n/* b\nc */\n«a {}»\n\nd {}\n", "# top\n\nd {}\n"},
		{"argument after a long comment", addArgument, "a {\n  «xx = 1» /* b\n  c */\n}\n", "a {\n  xx = 1 /* b\n  c */\n  y  = 2\n}\n"},
		{"block without a final line break", addAfter, "«a { # b\r\n\tx = 1\r\n}»", "a { # b\r\n\tx = 1\r\n}\r\n\r\nn {\r\n\ty = 2\r\n}"},
		{"block in four spaces", addAfter, "«a {\n\n    x = 1\n}»\n", "a {\n\n    x = 1\n}\n\nn {\n    y = 2\n}\n"},
		{"first block below a licence", addFirst, "/* b\n\nc */\n\n# d\n«a {}»\n", "/* b\n\nc */\n\nn {}\n\n# d\na {}\n"},
		{"braces of one line", emptyBraces, "a { /* { */ «x = {}» /* } */ }\n", "a {}\n"},
		{"change keeps a line ending whole", changeTo("[\r\n  a,\r\n  b,\n]"), "x = «[\r\n  a\r\n]»\r\n", "x = [\r\n  a,\r\n  b,\r\n]\r\n"},
		{"change keeps a character whole", changeTo(`"è"`), `x = «"é"»`, `x = "è"`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			before, rest, _ := strings.Cut(test.file, "«")
			marked, after, _ := strings.Cut(rest, "»")
			content := []byte(before + marked + after)
			start := len(strings.TrimPrefix(before, "\ufeff"))

			edits := test.edit(hcledit.New("main.tf", content), hcledit.Span{Start: start, End: start + len(marked)})
			got, err := hcledit.Apply(content, edits)
			if err != nil || string(got) != test.want {
				t.Errorf("got %q, %v; want %q", got, err, test.want)
			}
		})
	}
}

func TestApplyRefusesMisfits(t *testing.T) {
	overlapping := []hcledit.Edit{{Offset: 0, Length: 2}, {Offset: 1, Length: 1}}
	tooLong := []hcledit.Edit{{Offset: 2, Length: 2}}
	for _, edits := range [][]hcledit.Edit{overlapping, tooLong} {
		if _, err := hcledit.Apply([]byte("abc"), edits); err == nil {
			t.Errorf("%v was applied", edits)
		}
	}
}
