package tfstate_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// endless repeats a text.
type endless string

func (e endless) Read(p []byte) (int, error) {
	return copy(p, strings.Repeat(string(e), len(p)/len(e))), nil
}

func TestEndlessInputIsRefused(t *testing.T) {
	for _, c := range []struct {
		start  string
		repeat endless
		want   error
	}{
		{"", "log line\n", tfstate.ErrTooLarge},
		{`{"a": {"value": "`, "x", tfstate.ErrTooLarge},
		{`{"a": {"value": [`, "0,", tfstate.ErrTooLarge},
		{`{`, `"a": {},`, tfstate.ErrTooLarge},
		{`{`, `"a": [],`, tfstate.ErrTooLarge},
		{`{"version": 4, "outputs": `, "[", tfstate.ErrMalformed},
	} {
		if _, err := tfstate.Read(io.MultiReader(strings.NewReader(c.start), c.repeat), func(string) bool { return true }); !errors.Is(err, c.want) {
			t.Errorf("%s%s...: %v", c.start, c.repeat, err)
		}
	}
}

func TestTooManyOutputsAreRefused(t *testing.T) {
	for _, c := range []struct {
		count int
		value string
		want  error
	}{
		{200_000, `"a"`, nil},
		{200_001, `"a"`, tfstate.ErrTooLarge},
		{1_000_000, `1`, tfstate.ErrTooLarge},
	} {
		var state strings.Builder
		state.WriteString(`{"version": 4, "resources": [], "outputs": {"none": {"value": null}`)
		for i := range c.count {
			fmt.Fprintf(&state, `, "output_%d": {"value": %s}`, i, c.value)
		}
		state.WriteString("}}")
		if _, err := tfstate.Read(strings.NewReader(state.String()), keep); !errors.Is(err, c.want) {
			t.Errorf("%d outputs of %s: got %v, want %v", c.count, c.value, err, c.want)
		}
	}
}
