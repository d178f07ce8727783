package tfstate

import (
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
	top map[string]Value
	// outputs is the "outputs" member of whichever section has one.
	outputs Value
	// listsResources is set by a "resources" or "modules" array.
	listsResources bool
}

func (d *document) read() error {
	d.top = map[string]Value{}
	return d.members(func(name string) error {
		switch d.PeekKind() {
		case '[':
			d.top[name] = Value{kind: kindList}
			return d.readArray(name)
		case '{':
			return d.readObject(name)
		default:
			return d.into(d.top, name)
		}
	})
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
		err := d.into(d.top, name)
		d.outputs = d.top[name]
		return err
	}
	fields := map[string]Value{}
	d.top[name] = object(fields)
	return d.members(func(member string) error {
		switch {
		case member == "value" || member == "type" || member == "sensitive":
			return d.into(fields, member)
		case name == "values":
			return d.readShown(member)
		case name == "prior_state" && member == "values":
			return d.members(d.readShown)
		default:
			return d.SkipValue()
		}
	})
}

// finish tells the format and returns the state.
func (d *document) finish() (*State, error) {
	version, shown := d.top["version"], d.top["format_version"]
	switch {
	case d.top["encryption_version"].text != "":
		return nil, ErrEncrypted
	case version.kind == kindLiteral && d.isBackendRecord():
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
		d.state.Lineage = d.top["lineage"].text
		d.state.Serial, _ = strconv.ParseUint(d.top["serial"].text, 10, 64)
	case shown.IsString() && (len(d.top) == 1 || d.top["terraform_version"].IsString()):
		if major, _, _ := strings.Cut(shown.text, "."); major != "0" && major != "1" {
			return nil, ErrVersion
		}
	case d.isOutputs():
		d.outputs = object(d.top)
	default:
		return nil, ErrNotState
	}

	values := map[string]Value{}
	for name, output := range d.outputs.fields {
		values[name] = output.Get("value")
	}
	d.state.Outputs = object(values)
	return &d.state, nil
}

func (d *document) isBackendRecord() bool {
	return !d.top["backend"].IsNull() || !d.top["state_store"].IsNull()
}

func (d *document) isStateFile() bool {
	return d.listsResources || d.top["lineage"].IsString() || d.top["terraform_version"].IsString()
}

func (d *document) isOutputs() bool {
	for _, output := range d.top {
		if _, ok := output.fields["value"]; !ok {
			return false
		}
	}
	return true
}
