package tfstate_test

import (
	"errors"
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
		{`{"version": 4, "outputs": `, "[", tfstate.ErrMalformed},
	} {
		if _, err := tfstate.Read(io.MultiReader(strings.NewReader(c.start), c.repeat), func(string) bool { return true }); !errors.Is(err, c.want) {
			t.Errorf("%s%s...: %v", c.start, c.repeat, err)
		}
	}
}
