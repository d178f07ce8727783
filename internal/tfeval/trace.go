package tfeval

import (
	"slices"
	"strings"
)

// Trace is what a value was made of, whether or not the value is known.
type Trace struct {
	Origins []Origin
	// Sensitive is set for what is marked so, or was read from a file.
	Sensitive bool
	// IsPrivate is set for what comes from the user's environment or from another
	// stack's state, and so may go to no server that only a checkout names.
	IsPrivate bool
	// IsFromVariable is set for what a variable of the root goes into, and so another apply may have had otherwise.
	IsFromVariable bool
	// HasFallback is set for what try or coalesce has taken before it is known, and may yet pass over for another attribute.
	HasFallback bool
	// Foreign has the clusters of other stacks that it comes from.
	Foreign []*Foreign
}

// Origin is an attribute of a resource.
type Origin struct {
	*Resource

	// Path has no indexes, as in "certificate_authority.data".
	Path string
	// Via has a word for each function that has changed the value since, or
	// "https" for a scheme that was put before it.
	Via string
}

// maxOrigins keeps a value that gathers a whole stack from costing much.
const maxOrigins = 64

// with returns v with more in its trace.
func (v Value) with(t Trace) Value {
	v.Sensitive = v.Sensitive || t.Sensitive
	v.IsPrivate = v.IsPrivate || t.IsPrivate
	v.IsFromVariable = v.IsFromVariable || t.IsFromVariable
	v.HasFallback = v.HasFallback || t.HasFallback
	for _, f := range t.Foreign {
		if len(v.Foreign) < maxOrigins && !slices.Contains(v.Foreign, f) {
			v.Foreign = append(slices.Clip(v.Foreign), f)
		}
	}
	for _, o := range t.Origins {
		if len(v.Origins) < maxOrigins && !slices.Contains(v.Origins, o) {
			// Clipping makes append copy the slice, which other values share.
			v.Origins = append(slices.Clip(v.Origins), o)
		}
	}
	return v
}

// below returns the trace of one of the value's attributes.
func (t Trace) below(attribute string) Trace {
	t.Origins = slices.Clone(t.Origins)
	for i, o := range t.Origins {
		t.Origins[i].Path = strings.TrimPrefix(o.Path+"."+attribute, ".")
	}
	return t
}

// via returns the trace of the value after a function has changed it.
func (t Trace) via(function string) Trace {
	t.Origins = slices.Clone(t.Origins)
	for i, o := range t.Origins {
		t.Origins[i].Via = strings.TrimSpace(o.Via + " " + function)
	}
	return t
}

// Is reports whether v is one of a resource's attributes, changed by exactly the given functions.
func (v Value) Is(r *Resource, path, via string) bool {
	want := Origin{Resource: r, Path: strings.ReplaceAll(path, "[0]", ""), Via: via}
	return path != "" && len(v.Origins) == 1 && v.Origins[0] == want
}

// isWhole reports whether v is a resource itself, and not one of its attributes.
func (v Value) isWhole(r *Resource) bool {
	return len(v.Origins) == 1 && v.Origins[0] == Origin{Resource: r}
}
