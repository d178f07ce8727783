package problem

import "slices"

// Names is a long list of names that many words are looked up in.
type Names struct {
	// forwards is the names in order, and backwards the same with each one reversed.
	forwards, backwards []string
}

// NewNames prepares a list for [Names.Nearest].
func NewNames(names []string) Names {
	n := Names{forwards: slices.Sorted(slices.Values(names))}
	for _, name := range names {
		n.backwards = append(n.backwards, reverse(name))
	}
	slices.Sort(n.backwards)
	return n
}

// Nearest is the function of that name, in a time that does not grow with the list.
// A slip leaves the start or the end of a word as it was, so it tries only the
// names that are the word's neighbours when sorted from one end or from the other.
func (n Names) Nearest(word string) []string {
	candidates := slices.Clone(neighbours(n.forwards, word))
	for _, reversed := range neighbours(n.backwards, reverse(word)) {
		candidates = append(candidates, reverse(reversed))
	}
	slices.Sort(candidates)
	return Nearest(word, slices.Compact(candidates))
}

// neighbours returns the names around the place of a word. Of a short list, that is all.
func neighbours(sorted []string, word string) []string {
	const count = 32
	place, _ := slices.BinarySearch(sorted, word)
	first := max(min(place-count/2, len(sorted)-count), 0)
	return sorted[first:min(first+count, len(sorted))]
}

func reverse(s string) string {
	bytes := []byte(s)
	slices.Reverse(bytes)
	return string(bytes)
}
