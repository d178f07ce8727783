package kubeconfig

import (
	"slices"
	"strings"
)

// index says where a block-style file's entries are.
type index struct {
	text []byte
	// top has the line of each top-level key.
	top   map[string]token
	lists map[string]*list
	// current is the current context.
	current string
}

// list is the entries of one section.
type list struct {
	// dash is the column that its entries start in.
	dash    int
	entries []entry
	byName  map[string]int
}

// entry spans from its first line to its last; comments around it are not its own.
type entry struct {
	span

	name string
	// cluster and user are what a context refers to. For one in flow style they are
	// empty, and flow is where its mapping is.
	cluster, user string
	flow          span
}

// noteReference keeps what a token says of a context's cluster or user.
func (e *entry) noteReference(text []byte, t *token) {
	switch {
	case t.depth == entryDepth && string(t.key) == "context":
		e.flow = t.value
	case t.depth == entryDepth+1 && string(t.key) == "cluster":
		e.cluster, _ = stringOf(text, *t)
	case t.depth == entryDepth+1 && string(t.key) == "user":
		e.user, _ = stringOf(text, *t)
	}
}

// newIndex returns false unless it is sure that a parser would agree.
func newIndex(text []byte) (*index, bool) {
	if !isOrdinary(text) {
		return nil, false
	}
	x := &index{text: text, top: map[string]token{}, lists: map[string]*list{}}
	for _, key := range []string{clustersKey, contextsKey, usersKey} {
		x.lists[key] = &list{byName: map[string]int{}}
	}

	var section string
	var entries *list
	l := newLexer(text)
	for t, ok := l.next(); ok; t, ok = l.next() {
		switch {
		case t.depth == 1:
			section = string(t.key)
			ok = x.addKey(section, *t)
			entries = x.lists[section]
		case entries != nil:
			ok = entries.add(text, t)
		default:
			ok = !slices.Contains([]string{currentKey, "kind", "apiVersion"}, section)
		}
		if !ok {
			return nil, false
		}
	}
	for _, list := range x.lists {
		if len(list.byName) != len(list.entries) {
			return nil, false
		}
	}
	return x, !l.doubt
}

func (x *index) addKey(key string, t token) (ok bool) {
	if _, repeated := x.top[key]; repeated {
		return false
	}
	x.top[key] = t
	switch key {
	case currentKey:
		x.current, ok = stringOf(x.text, t)
		return ok
	case "kind", "apiVersion":
		value, _ := stringOf(x.text, t)
		return key == "kind" && value == "Config" || key == "apiVersion" && value == "v1"
	case clustersKey, contextsKey, usersKey:
		return slices.Contains([]string{"", "[]", "null", "~"}, string(x.text[t.value.start:t.value.end]))
	default:
		// These two keys alone count for kubectl in any mix of upper and lower case.
		return !strings.EqualFold(key, "kind") && !strings.EqualFold(key, "apiVersion")
	}
}

// entryDepth is that of an entry's own keys: the top mapping, the list, the entry.
const entryDepth = 3

func (s *list) add(text []byte, t *token) bool {
	if t.depth == entryDepth && t.dash >= 0 && t.key != nil {
		s.dash = t.dash
		s.entries = append(s.entries, entry{span: t.span})
	}
	if t.depth < entryDepth || len(s.entries) == 0 {
		return false
	}
	e := &s.entries[len(s.entries)-1]
	e.end = t.end
	e.noteReference(text, t)
	if t.depth > entryDepth || string(t.key) != "name" {
		return true
	}
	name, ok := stringOf(text, *t)
	if !ok || name == "" || e.name != "" {
		return false
	}
	e.name, s.byName[name] = name, len(s.entries)-1
	return true
}
