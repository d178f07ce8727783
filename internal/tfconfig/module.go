package tfconfig

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfctx/kubectl-tfctx/internal/files"
)

// Module is a directory's code, with its override files applied.
type Module struct {
	Dir string
	// Named has the blocks that can be referred to, by address: "var.x",
	// "output.x", "module.x", "aws_vpc.x", "data.aws_vpc.x", "ephemeral.t.x".
	Named map[string]*Block
	// Resources and Calls have the addresses of those, in the order of the code.
	Resources, Calls   []string
	Locals             map[string]Argument
	Providers, Imports []*Block
	// Forgotten has the addresses that its removed blocks take out of the state without destroying them.
	Forgotten []string
	// Settings are its terraform blocks.
	Settings []*Block
	// Required is nil without a required_providers block.
	Required map[string]Requirement
	// Backend is its last backend, cloud or state_store block, or nil.
	Backend *Block
	Errs    []error

	declared declarations
}

// load reads a module. What cannot be read is in Errs.
func load(reader files.Reader, cache *Cache, dir string) *Module {
	m := newModule(dir)
	for _, path := range codeFiles(reader, dir) {
		text, readErr := readCode(reader, path)
		parseErr := m.add(cache, text, path)
		if err := cmp.Or(readErr, parseErr); err != nil {
			m.Errs = append(m.Errs, err)
		}
	}
	return m
}

// FromText reads a module of one file, which is named as given.
func FromText(text []byte, name string) (*Module, error) {
	m := newModule("")
	return m, m.add(nil, text, name)
}

func newModule(dir string) *Module {
	return &Module{Dir: dir, Named: map[string]*Block{}, Locals: map[string]Argument{}, declared: declarations{}}
}

func (m *Module) add(cache *Cache, text []byte, path string) error {
	body, err := cache.parse(text, path)
	one, two := []string{"name"}, []string{"type", "name"}
	content, _, diagnostics := body.PartialContent(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
		{Type: "resource", LabelNames: two},
		{Type: "data", LabelNames: two},
		{Type: "ephemeral", LabelNames: two},
		{Type: "variable", LabelNames: one},
		{Type: "output", LabelNames: one},
		{Type: "module", LabelNames: one},
		{Type: "provider", LabelNames: one},
		{Type: "locals"},
		{Type: "import"},
		{Type: "terraform"},
	}})
	for _, from := range content.Blocks {
		b := newBlock(from, text)
		err = cmp.Or(err, b.check())
		if !isOverride(path) {
			err = cmp.Or(err, m.declared.add(b))
		}
		switch b.Type {
		case "locals":
			maps.Copy(m.Locals, b.Arguments)
		case "import":
			m.Imports = append(m.Imports, b)
		case "terraform":
			m.Settings = append(m.Settings, b)
			m.require(from.Body)
			for _, backend := range backendBlocksIn(from.Body) {
				m.Backend = newBlock(backend, text)
			}
		case "provider":
			m.addProvider(b)
		default:
			m.addNamed(b)
		}
	}
	for _, from := range BlocksIn(body, "removed") {
		m.addRemoved(newBlock(from, text))
	}
	return cmp.Or(err, firstError(diagnostics, path))
}

func (m *Module) addRemoved(b *Block) {
	keepsObject := func(lifecycle *Block) bool { return string(lifecycle.Arguments["destroy"].Source) == "false" }
	if slices.ContainsFunc(b.Nested("lifecycle"), keepsObject) {
		m.Forgotten = append(m.Forgotten, strings.Join(Words(b.Arguments["from"].Expr), "."))
	}
}

func (m *Module) addProvider(b *Block) {
	same := func(other *Block) bool {
		return other.Labels[0] == b.Labels[0] && other.Literal("alias") == b.Literal("alias")
	}
	if i := slices.IndexFunc(m.Providers, same); i >= 0 {
		m.Providers[i].override(b)
	} else {
		m.Providers = append(m.Providers, b)
	}
}

func (m *Module) addNamed(b *Block) {
	address := b.Address()
	if first := m.Named[address]; first != nil {
		first.override(b)
		return
	}
	m.Named[address] = b
	if b.Type == "module" {
		m.Calls = append(m.Calls, address)
	} else if len(b.Labels) == 2 {
		m.Resources = append(m.Resources, address)
	}
}
