package planfile

import (
	"bytes"
	"cmp"
	"encoding/json"
)

// Summary is what JSON tells of a plan's code. It has no locals, and of an
// expression only its value, if that is a constant, or else what it refers to.
type Summary struct {
	Providers map[string]summaryProvider `json:"provider_config"`
	Root      summaryModule              `json:"root_module"`
}

type summaryProvider struct {
	Name, Alias string
	Source      string `json:"full_name"`
	Module      string `json:"module_address"`
	Expressions expressions
}

type summaryModule struct {
	Resources []summaryResource
	Variables map[string]struct{ Sensitive bool }
	Calls     map[string]summaryCall `json:"module_calls"`
}

type summaryResource struct {
	Address     string
	ProviderKey string `json:"provider_config_key"`
}

type summaryCall struct {
	Expressions expressions
	Module      summaryModule
}

// expressions is a block's body. Each entry is an [expression], or a list of nested bodies.
type expressions map[string]json.RawMessage

type expression struct {
	Constant   json.RawMessage `json:"constant_value"`
	References []string
}

// mayBeTemplate reports whether the constant may be no value at all. For a
// .tf.json file, Terraform gives the text of a template as if it were one.
func (e expression) mayBeTemplate() bool {
	return bytes.Contains(e.Constant, []byte("${")) || bytes.Contains(e.Constant, []byte("%{"))
}

// nested returns the blocks of a name. It returns false if that is an argument.
func (e expressions) nested(name string) ([]expressions, bool) {
	var blocks []expressions
	return blocks, json.Unmarshal(e[name], &blocks) == nil
}

func (e expressions) argument(name string) expression {
	var argument expression
	// What cannot be decoded is neither a constant nor a reference.
	_ = json.Unmarshal(e[name], &argument)
	return argument
}

func (p summaryProvider) providerType() string { return cmp.Or(lastPart(p.Source), p.Name) }

// providersByResource returns the provider of each resource and data source, by the address of its block.
func (s *Summary) providersByResource() map[string]Provider {
	all := map[string]Provider{}
	var visit func(m summaryModule, prefix string)
	visit = func(m summaryModule, prefix string) {
		for _, r := range m.Resources {
			if p, isKnown := s.Providers[r.ProviderKey]; isKnown {
				all[prefix+r.Address] = p.address()
			}
		}
		for name, call := range m.Calls {
			visit(call.Module, prefix+"module."+name+".")
		}
	}
	visit(s.Root, "")
	return all
}

// address takes an entry of a module that has no settings for the root's default provider, which the module then inherits.
func (p summaryProvider) address() Provider {
	if p.Module != "" && len(p.Expressions) == 0 && p.Alias == "" {
		return Provider{Type: p.providerType()}
	}
	return Provider{Module: p.Module, Type: p.providerType(), Alias: p.Alias}
}
