package planfile

import (
	"bytes"
	"iter"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// This file decodes the member "tfplan", which is a protocol buffer. Its format is
// not promised, so any version but this one is refused.
const formatVersion = 3

const passJSON = "pass it as JSON: terraform show -json PLAN | kubectl tfctx check -"

// The numbers of the fields that are read, by message.
const (
	planVersion, planVariable, planChange, planBackend, planDrift, planErrored = 1, 2, 3, 13, 18, 20

	variableName, variableValue = 1, 2

	backendType, backendSettings, backendWorkspace = 1, 2, 3

	instanceDeposed, instanceProvider, instanceChange, instanceAddress = 7, 8, 9, 13

	changeAction, changeValues, changeSensitiveAfter = 1, 2, 4

	valueMsgpack = 1
)

// field is one of a message's. It has either a number or bytes.
type field struct {
	id     protowire.Number
	number uint64
	bytes  []byte
}

// decoder remembers whether any message was damaged.
type decoder struct{ isDamaged bool }

func (d *decoder) fields(message []byte) iter.Seq[field] {
	return func(yield func(field) bool) {
		for len(message) > 0 {
			id, wireType, length := protowire.ConsumeField(message)
			if length < 0 {
				d.isDamaged = true
				return
			}
			_, _, tagLength := protowire.ConsumeTag(message)
			f := field{id: id}
			if wireType == protowire.VarintType {
				f.number, _ = protowire.ConsumeVarint(message[tagLength:])
			}
			if wireType == protowire.BytesType {
				f.bytes, _ = protowire.ConsumeBytes(message[tagLength:])
			}
			if !yield(f) {
				return
			}
			message = message[length:]
		}
	}
}

// last returns the last field of a number, or an empty one.
func (d *decoder) last(message []byte, id protowire.Number) field {
	var found field
	for f := range d.fields(message) {
		if f.id == id {
			found = f
		}
	}
	return found
}

func (d *decoder) text(message []byte, id protowire.Number) string {
	return string(d.last(message, id).bytes)
}

func decodePlan(message []byte) (*Plan, error) {
	d := &decoder{}
	version := d.last(message, planVersion).number
	if version != formatVersion && !d.isDamaged {
		return nil, problem.New("its format is version %d, and only %d is read", version, formatVersion).Try(passJSON)
	}
	p := &Plan{Variables: map[string]cty.Value{}, Drifted: map[string]bool{}}
	for f := range d.fields(message) {
		switch f.id {
		case planVariable:
			p.Variables[d.text(f.bytes, variableName)] = d.typedValue(d.last(f.bytes, variableValue).bytes)
		case planChange:
			p.Changes = append(p.Changes, d.change(f.bytes))
		case planDrift:
			// A resource that has only been given a new address is listed too.
			if drift := d.change(f.bytes); drift.Action != NoChange {
				p.Drifted[drift.Address] = true
			}
		case planBackend:
			settings := d.untypedValue(d.last(f.bytes, backendSettings).bytes)
			p.Backend = &Backend{Type: d.text(f.bytes, backendType), Workspace: d.text(f.bytes, backendWorkspace), Settings: settings}
		case planErrored:
			p.IsErrored = f.number != 0
		default:
			// The other fields say nothing about where the apply goes.
		}
	}
	if d.isDamaged {
		return nil, errCutShort
	}
	return p, nil
}

// actions has each by its number. The last two of Terraform's create an object and forget the old one, in either order.
var actions = map[uint64]Action{0: NoChange, 1: Create, 2: Defer, 3: Update, 5: Delete, 6: Replace, 7: Replace, 8: Forget, 9: Replace, 10: Replace}

func (d *decoder) change(instance []byte) Change {
	c := Change{Address: d.text(instance, instanceAddress), IsDeposed: d.text(instance, instanceDeposed) != ""}
	c.Type = typeIn(c.Address)
	provider, isProvider := ParseProvider(d.text(instance, instanceProvider))
	c.Provider = provider
	d.isDamaged = d.isDamaged || !isProvider || c.Address == ""

	change := d.last(instance, instanceChange).bytes
	action, isKnown := actions[d.last(change, changeAction).number]
	c.Action = action
	if !isKnown {
		c.Action = Update
	}
	if c.Action != Create && c.Action != Replace || !platform.IsCluster(c.Type) {
		return c
	}
	for f := range d.fields(change) {
		// A path is a list of steps, and the name's has only that word.
		if f.id == changeSensitiveAfter && bytes.HasSuffix(f.bytes, []byte("\x04name")) {
			return c
		}
	}
	c.PlannedName = nameOf(d.untypedValue(d.last(change, changeValues).bytes))
	return c
}

func nameOf(object cty.Value) string {
	if !object.IsKnown() || object.IsNull() || !object.Type().IsObjectType() || !object.Type().HasAttribute("name") {
		return ""
	}
	name := object.GetAttr("name")
	if !name.IsKnown() || name.IsNull() || name.Type() != cty.String {
		return ""
	}
	return name.AsString()
}

// typedValue decodes one that is stored with its type. It is unknown if that fails.
func (d *decoder) typedValue(message []byte) cty.Value {
	return unpack(d.last(message, valueMsgpack).bytes, func([]byte) (cty.Type, error) { return cty.DynamicPseudoType, nil })
}

// untypedValue decodes one whose type only a provider or a backend knows.
func (d *decoder) untypedValue(message []byte) cty.Value {
	return unpack(d.last(message, valueMsgpack).bytes, msgpack.ImpliedType)
}
