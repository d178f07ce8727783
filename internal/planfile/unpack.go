package planfile

import (
	"bytes"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/zclconf/go-cty/cty"
	ctymsgpack "github.com/zclconf/go-cty/cty/msgpack"
)

// maxValueSize bounds one variable, and with it how deep that can be nested. A larger one is unknown.
const maxValueSize = 256 << 10

// unpack decodes a value of the type that a function gives. It is unknown if that fails.
func unpack(data []byte, typeOf func(data []byte) (cty.Type, error)) (v cty.Value) {
	// cty makes room for as many items as the data claims to have, so the claim is checked first.
	if len(data) > maxValueSize || msgpack.NewDecoder(bytes.NewReader(data)).Skip() != nil {
		return cty.DynamicVal
	}
	// cty panics on some values that no program would write, such as a list of mixed types.
	defer func() {
		if recover() != nil {
			v = cty.DynamicVal
		}
	}()
	t, err := typeOf(data)
	if err != nil {
		return cty.DynamicVal
	}
	v, err = ctymsgpack.Unmarshal(data, t)
	if err != nil {
		return cty.DynamicVal
	}
	return v
}
