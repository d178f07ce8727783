package tfstate

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// document gathers one top-level JSON object. The members that tell its
// format may come last, and an output may share its name with any of them, so
// each is read by its shape and the format is settled at the end.
type document struct {
	stream
	keep  func(string) bool
	state State

	// top holds the scalars and, of every object, the members by which an
	// output or a backend record is known.
	top []field
	// outputs is the "outputs" member of whichever section has one.
	outputs Value
	// listsResources is set by a "resources" or "modules" array.
	listsResources bool
}

func (d *document) read() error {
	return d.members(func(name string) error {
		switch d.PeekKind() {
		case '[':
			err := d.readArray(name)
			return cmp.Or(err, d.addTop(name, Value{kind: kindList}))
		case '{':
			return d.readObject(name)
		default:
			return d.into(&d.top, name)
		}
	})
}

// addTop adds a member that stands for one which was not read whole.
func (d *document) addTop(name string, value Value) error {
	d.top = append(d.top, field{name: name, value: value})
	return d.charge(valueCost + len(name))
}

func (d *document) readArray(name string) error {
	switch name {
	case "resources":
		d.listsResources = true
		return d.resources(d.keep, d.addV4)
	case "modules":
		d.listsResources = true
		return d.items(d.readV3Module)
	case "resource_changes":
		return d.resources(d.keep, d.addPlanned)
	default:
		return d.SkipValue()
	}
}

func (d *document) readObject(name string) error {
	if name == "outputs" {
		err := d.into(&d.top, name)
		d.outputs = d.top[len(d.top)-1].value
		return err
	}
	var fields []field
	err := d.members(func(member string) error {
		switch {
		case member == "value" || member == "type" || member == "sensitive":
			return d.into(&fields, member)
		case name == "values":
			return d.readShown(member)
		case name == "prior_state" && member == "values":
			return d.members(d.readShown)
		default:
			return d.SkipValue()
		}
	})
	return cmp.Or(err, d.addTop(name, object(fields)))
}

// finish tells the format and returns the state.
func (d *document) finish() (*State, error) {
	top := object(d.top)
	d.top = top.fields
	version, shown := top.Get("version"), top.Get("format_version")
	switch {
	case top.Get("encryption_version").text != "":
		return nil, ErrEncrypted
	case version.kind == kindLiteral && isBackendRecord(top):
		return nil, ErrBackendRecord
	case version.kind == kindLiteral && d.isStateFile():
		number, _ := strconv.Atoi(version.text)
		if number != 3 && number != 4 {
			return nil, fmt.Errorf("%w: found %d, want 3 or 4", ErrVersion, number)
		}
		if !d.listsResources {
			// Read as an empty state, this would make every context stale.
			return nil, fmt.Errorf("%w: it has no list of resources", ErrNotState)
		}
		d.state.Lineage = top.Get("lineage").text
		d.state.Serial, _ = strconv.ParseUint(top.Get("serial").text, 10, 64)
	case shown.IsString() && (len(d.top) == 1 || top.Get("terraform_version").IsString()):
		if major, _, _ := strings.Cut(shown.text, "."); major != "0" && major != "1" {
			return nil, ErrVersion
		}
	case isOutputs(top):
		d.outputs = top
	default:
		return nil, ErrNotState
	}

	for i, output := range d.outputs.fields {
		d.outputs.fields[i].value = output.value.Get("value")
	}
	d.state.Outputs = Value{kind: kindObject, fields: d.outputs.fields}
	if d.state.Outputs.countStrings() > maxOutputStrings {
		return nil, errOutputs
	}
	return &d.state, nil
}

func isBackendRecord(top Value) bool {
	return !top.Get("backend").IsNull() || !top.Get("state_store").IsNull()
}

// isStateFile may be asked once finish has sorted the members.
func (d *document) isStateFile() bool {
	top := Value{kind: kindObject, fields: d.top}
	return d.listsResources || top.Get("lineage").IsString() || top.Get("terraform_version").IsString()
}

func isOutputs(top Value) bool {
	for _, output := range top.fields {
		if _, ok := output.value.field("value"); !ok {
			return false
		}
	}
	return true
}
