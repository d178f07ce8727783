package planfile

import (
	"regexp"
	"strings"
	"sync"
)

// Change is what a plan does to one instance of a resource or a data source.
type Change struct {
	Address, Type string
	Action        Action
	Provider      Provider
	// IsDeposed is set for the leftover of an earlier replacement.
	IsDeposed bool
	// PlannedName is the name of a cluster that the plan makes, if the plan has it and it is not sensitive.
	PlannedName string
}

// Action is the kind of a change.
type Action int

// The actions.
const (
	NoChange Action = iota
	Create
	Update
	Delete
	Replace
	// Defer puts the reading of a data source off until the apply.
	Defer
	// Forget takes an object out of the state, and leaves it as it is.
	Forget
)

// Provider names one configuration of a provider.
type Provider struct {
	// Module is "" for the root, and Type is the last part of the provider's source.
	Module, Type, Alias string
	// Key, such as ["a"], is for a provider with OpenTofu's for_each. Only a state has it.
	Key string
	// IsVague is set if only the type is known.
	IsVague bool
}

// String returns the address as the code would have it.
func (p Provider) String() string { return strings.Trim(p.Module+"."+p.Type+"."+p.Alias, ".") }

var providerAddress = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(.*)\.)?provider\["[^"]*/([^"/]+)"\](?:\.([^\[]+)(\[.*\])?)?`)
})

// ParseProvider reads an address as plans and states have it, such as module.a.provider["host/owner/type"].alias.
func ParseProvider(address string) (Provider, bool) {
	match := providerAddress().FindStringSubmatch(address)
	if match == nil {
		return Provider{}, false
	}
	return Provider{Module: match[1], Type: match[2], Alias: match[3], Key: match[4]}, true
}

var instanceKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[(\d+|"(?:[^"\\]|\\.)*")\]`) })

// BlockAddress returns an instance's address without the keys of count and for_each.
func BlockAddress(address string) string {
	if !strings.Contains(address, "[") {
		return address
	}
	return instanceKey().ReplaceAllString(address, "")
}

// typeIn returns the type of resource in an address.
func typeIn(address string) string {
	words := strings.Split(BlockAddress(address), ".")
	return words[max(len(words)-2, 0)]
}
