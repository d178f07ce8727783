package tfeval

// Gap is the reason that a value is unknown.
type Gap struct {
	// Reference is what stands in the way, and Reason goes after that in a sentence.
	Reference, Reason string
	// AfterApply is set when Terraform does not know it either, until it has made a resource.
	AfterApply bool
	// Optional is set when the value may as well turn out to be null.
	Optional bool
	// IsVoid is set when the state has a value, which is known not to hold any more.
	IsVoid bool
}

func (g Gap) String() string { return g.Reference + " " + g.Reason }

const givenPEM = "is given PEM, which is not base64"

// DecodesPEM reports whether a value fails because base64decode is given what has been decoded already.
func (g Gap) DecodesPEM() bool { return g.Reason == givenPEM }

func unknownValue(reference, reason string) Value {
	return Value{kind: unknown, Gap: Gap{Reference: reference, Reason: reason}}
}

func voidValue(reference, reason string) Value {
	return Value{kind: unknown, Gap: Gap{Reference: reference, Reason: reason, IsVoid: true}}
}

func failure() Value {
	return Value{kind: failed, Gap: Gap{Reference: "the expression", Reason: "cannot be evaluated", Optional: true}}
}

// undecided returns the result of a choice that v cannot decide. If v is unknown,
// so is the result, which has neither alternative's origins. Any other v is of
// the wrong type, and the choice fails.
func undecided(v Value) Value {
	if v.kind == failed {
		return Value{kind: failed, Gap: v.Gap}
	}
	if v.kind != unknown {
		return failure()
	}
	gap := v.Gap
	gap.Optional = true
	return Value{kind: unknown, Gap: gap}
}

// combine returns a value that has the traces of all the given ones. Unless all
// of those are known it is not either, and has the most serious of their gaps.
func combine(values ...Value) Value {
	var all Value
	for _, v := range values {
		if seriousness(v) > seriousness(all) {
			all.kind = v.kind
			all.Gap = v.Gap
		}
		all = all.with(v.Trace)
	}
	return all
}

// seriousness orders values by how much they keep from being known.
func seriousness(v Value) int {
	switch {
	case v.IsKnown():
		return 0
	case v.Gap.AfterApply:
		return 1
	case v.kind == unknown:
		return 2
	default:
		return 3
	}
}
