package tfeval

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// instance is one repetition of a block.
type instance struct {
	scope scope
	// suffix ends its address, as [0] does.
	suffix string
	// certain is set when it is known to exist.
	certain bool
}

// repeat makes a block's instances, and returns what a reference to the block gives.
func (m *Module) repeat(address string, block *tfconfig.Block, build func(instance) Value) Value {
	if !m.root.allowInstances(1) {
		return m.tooManyInstances(address)
	}
	isCounted := block.Has("count")
	if !isCounted && !block.Has("for_each") {
		return build(instance{scope: m.scope(), certain: true})
	}

	given, elements, areKnown := m.repetitions(block)
	if !areKnown {
		elements = m.root.keysInState(m.qualify(address), undecided(given))
	}
	if !m.root.allowInstances(len(elements)) {
		return m.tooManyInstances(address)
	}
	// If neither the code nor the state tells how many there are, one instance stands for them all.
	if !areKnown && len(elements) == 0 {
		anyElement := element{key: undecided(given), value: ready(undecided(given))}
		build(instance{scope: m.instanceScope(anyElement, isCounted), suffix: "[*]"})
		return undecided(given)
	}

	byIndex := listOf()
	byKey := emptyObject()
	for _, e := range elements {
		built := build(instance{scope: m.instanceScope(e, isCounted), suffix: indexSuffix(e.key), certain: true})
		if isCounted {
			byIndex.items = append(byIndex.items, ready(built))
		} else {
			byKey.fields[e.key.Text()] = ready(built)
		}
	}
	if isCounted {
		return byIndex
	}
	return byKey
}

// allowInstances counts some more instances, and reports whether they are within the limit.
func (r *Root) allowInstances(n int) bool {
	r.instances += n
	return r.instances <= maxInstances
}

func (m *Module) tooManyInstances(address string) Value {
	return unknownValue(m.qualify(address), "is one of too many instances")
}

// instanceScope binds count.index, or each.key and each.value.
func (m *Module) instanceScope(e element, isCounted bool) scope {
	if !isCounted {
		return m.scope().bind("each", ready(e.asObject()))
	}
	count := emptyObject()
	count.fields["index"] = ready(e.key)
	return m.scope().bind("count", ready(count))
}

// repetitions evaluates a block's count or for_each, and returns an element for each instance.
func (m *Module) repetitions(block *tfconfig.Block) (given Value, elements []element, areKnown bool) {
	if !block.Has("count") {
		given = m.scope().argument(block, "for_each")
		elements, areKnown = forEachElements(given)
		return given, elements, areKnown
	}
	given = m.scope().argument(block, "count")
	count, isInt := given.asInt()
	// One more than the limit is enough to pass it.
	room := max(maxInstances-m.root.instances, 0)
	for i := range min(count, room+1) {
		elements = append(elements, element{key: number(i)})
	}
	return given, elements, isInt
}

// forEachElements refuses what Terraform does: a list, and sensitive keys, which
// would be in every address.
func forEachElements(given Value) ([]element, bool) {
	elements, isCollection := given.elements()
	isFilledList := given.kind == list && len(elements) > 0
	hasBadKey := slices.ContainsFunc(elements, func(e element) bool { return e.key.kind != scalar || e.key.Sensitive })
	if !isCollection || given.Sensitive || isFilledList || hasBadKey {
		return nil, false
	}
	return elements, true
}

// keysInState returns an element for each key that an address had at the last apply.
func (r *Root) keysInState(address string, value Value) []element {
	r.steps += len(r.state) / 100
	keys := map[string]Value{}
	for other := range r.state {
		rest, isInstance := strings.CutPrefix(other, address+"[")
		if !isInstance {
			continue
		}
		if key, isKey := parseIndex(rest); isKey {
			keys[key.Text()] = key
		}
	}
	// Putting shorter keys first keeps numbers in their order.
	shortestFirst := func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }
	var elements []element
	for _, name := range slices.SortedFunc(maps.Keys(keys), shortestFirst) {
		elements = append(elements, element{key: keys[name], value: ready(value)})
	}
	return elements
}

// parseIndex reads the string or the number that follows the [ of an address.
func parseIndex(text string) (Value, bool) {
	if quoted, err := strconv.QuotedPrefix(text); err == nil {
		key, _ := strconv.Unquote(quoted)
		return Text(key), true
	}
	digits, _, _ := strings.Cut(text, "]")
	n, err := strconv.Atoi(digits)
	return number(n), err == nil
}

// indexSuffix returns an index as it is written in code.
func indexSuffix(key Value) string {
	if key.kind != scalar {
		return "[?]"
	}
	return "[" + string(hclwrite.TokensForValue(key.scalar).Bytes()) + "]"
}
