package tfstate

import (
	"cmp"
	"slices"
	"strings"
)

// addV4 takes one entry of a version 4 "resources" array.
func (d *document) addV4(r Value) {
	resourceType, data := r.Get("type").text, r.Get("mode").text == "data"
	for _, instance := range r.Get("instances").items {
		if instance.Get("deposed").text != "" {
			continue
		}
		attributes := instance.Get("attributes")
		if attributes.IsNull() {
			attributes = unflatten(instance.Get("attributes_flat"))
		}
		d.state.Resources = append(d.state.Resources, Resource{
			Address:    address(r.Get("module").text, data, resourceType, r.Get("name").text, instance.Get("index_key")),
			Type:       resourceType,
			Data:       data,
			Attributes: attributes,
			Provider:   cmp.Or(instance.Get("provider").text, r.Get("provider").text),
		})
	}
}

// readV3Module reads one entry of a version 3 "modules" array.
func (d *document) readV3Module() error {
	var members, kept []field
	err := d.members(func(name string) error {
		if name != "resources" {
			return d.into(&members, name)
		}
		return d.members(func(key string) error {
			r, err := d.resource(d.keep)
			if !r.Get("primary").IsNull() {
				kept = append(kept, field{name: key, value: r})
			}
			return err
		})
	})

	module := object(members)
	var path []string
	for i, step := range module.Get("path").items {
		if i > 0 { // the first is always "root"
			path = append(path, "module."+step.text)
		}
	}
	if len(path) == 0 {
		d.outputs = module.Get("outputs")
	}
	for key, r := range object(kept).All() {
		// The key is [data.]TYPE.NAME[.INDEX].
		key, data := strings.CutPrefix(key, "data.")
		resourceType := r.Get("type").text
		name, count, counted := strings.Cut(strings.TrimPrefix(key, resourceType+"."), ".")
		var index Value
		if counted {
			index = Value{kind: kindLiteral, text: count}
		}
		d.state.Resources = append(d.state.Resources, Resource{
			Address:    address(strings.Join(path, "."), data, resourceType, name, index),
			Type:       resourceType,
			Data:       data,
			Attributes: unflatten(r.Get("primary.attributes")),
		})
	}
	return err
}

// readShown reads one member of the "values" that "terraform show" prints.
func (d *document) readShown(member string) (err error) {
	switch member {
	case "outputs":
		d.outputs, err = d.value()
		return err
	case "root_module":
		return d.readShownModule()
	default:
		return d.SkipValue()
	}
}

func (d *document) readShownModule() error {
	return d.members(func(name string) error {
		switch name {
		case "resources":
			return d.resources(d.keep, func(r Value) {
				if r.Get("deposed_key").text == "" {
					d.state.Resources = append(d.state.Resources, shownResource(r, "values"))
				}
			})
		case "child_modules":
			return d.items(d.readShownModule)
		default:
			return d.SkipValue()
		}
	})
}

// addPlanned takes one entry of a plan's "resource_changes".
func (d *document) addPlanned(change Value) {
	if slices.ContainsFunc(change.Get("change.actions").items, func(action Value) bool { return action.text == "create" }) {
		d.state.Planned = append(d.state.Planned, shownResource(change, "change.after"))
	}
}

func shownResource(r Value, attributes string) Resource {
	return Resource{
		Address:    r.Get("address").text,
		Type:       r.Get("type").text,
		Data:       r.Get("mode").text == "data",
		Attributes: r.Get(attributes),
	}
}
