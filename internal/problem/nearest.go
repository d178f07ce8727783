package problem

import (
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

// Nearest returns a few names that hold word, or that it or its start may be a slip for.
func Nearest(word string, names []string) []string {
	const most = 3
	word = strings.ToLower(word)
	distances := map[string]int{}
	for _, name := range names {
		lower := strings.ToLower(name)
		distances[name] = min(levenshtein.Distance(word, lower, nil), levenshtein.Distance(word, lower[:min(len(word), len(lower))], nil)+1)
		if strings.Contains(lower, word) {
			distances[name] = min(distances[name], 1)
		}
	}
	allowed := min(max(2, len(word)/3), len(word)-1)
	near := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return distances[name] > max(allowed, 1) })
	slices.SortStableFunc(near, func(a, b string) int { return distances[a] - distances[b] })
	return near[:min(len(near), most)]
}

// Suggest returns e with the names that word may be a slip for or, if there is
// none, with a command as its remedy.
func (e *Error) Suggest(word string, names []string, command string) *Error {
	if near := Nearest(word, names); len(near) > 0 {
		return e.Try("did you mean " + Choices(near) + "?")
	}
	return e.Run("%s", command)
}
