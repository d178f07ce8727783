// Package planfile reads the plans of Terraform and OpenTofu: a saved plan, and
// what "terraform show -json" prints of one.
//
// Every part of a plan may hold secrets, so no error quotes it.
package planfile

import (
	"bytes"
	"errors"
	"io"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// Plan is one plan, in the same shape whatever its format was.
type Plan struct {
	// Variables has the root's. A saved plan has only those that were given.
	Variables map[string]cty.Value
	// Changes has an entry for each instance that the plan covers, even if it stays as it is.
	Changes []Change
	// Drifted has the addresses of the instances that the refresh has found changed or gone.
	Drifted map[string]bool
	// HidesDrift is set for the JSON of what may be a -destroy plan, in which Terraform lists no drift.
	HidesDrift bool
	// IsErrored is set if planning failed part of the way.
	IsErrored bool

	// Backend and Code are nil for JSON, and Summary is nil for a saved plan.
	Backend *Backend
	Code    *Code
	Summary *Summary

	readStates func(keep func(resourceType string) bool) (States, error)
}

// States are the two states of a plan.
type States struct {
	// Previous is as the last apply left it, and Refreshed is what the plan starts from.
	Previous, Refreshed *tfstate.State
}

// States reads them, with the resources of the types that keep accepts.
func (p *Plan) States(keep func(resourceType string) bool) (States, error) { return p.readStates(keep) }

// Backend is where the apply will store its state.
type Backend struct {
	Type, Workspace string
	Settings        cty.Value
}

// MaxSize bounds a plan, both as it is stored and once it is unpacked.
const MaxSize = 256 << 20

const makeOne = "make one with: terraform plan -out plan"

var (
	errTooLarge  = problem.New("it is larger than 256 MiB once it is unpacked").Try("check its directory instead, or plan a part of it with -target")
	errCutShort  = problem.New("it is cut short or damaged").Try("copy it again as a binary file, or " + makeOne)
	errEncrypted = problem.New("it is encrypted").Try("let OpenTofu decrypt it: tofu show -json PLAN | kubectl tfctx check -")
	errPlanLog   = problem.New("it is the log that terraform plan -json prints, which lacks the providers").Try(makeOne + ", and pass that file")
	errNotPlan   = problem.New("it is not a plan").Try(makeOne + ", and pass that file, or what terraform show -json prints of it")
)

// Read reads a plan of either format.
func Read(r io.Reader) (*Plan, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxSize+1))
	switch {
	case err != nil:
		return nil, problem.OS(err)
	case len(data) > MaxSize:
		return nil, errTooLarge
	case bytes.HasPrefix(data, []byte("PK")):
		return readSaved(data)
	default:
		return readShown(data)
	}
}

// explain turns an error of the state reader into one about a plan.
func explain(err error) error {
	switch {
	case errors.Is(err, tfstate.ErrEncrypted):
		return errEncrypted
	case errors.Is(err, tfstate.ErrTruncated):
		return errCutShort
	case errors.Is(err, tfstate.ErrEmpty) || errors.Is(err, tfstate.ErrMalformed) || errors.Is(err, tfstate.ErrTooLarge):
		return problem.New("%w", err).Try(makeOne)
	case errors.Is(err, tfstate.ErrVersion):
		return problem.New("%w", err).Try("upgrade tfctx, or check its directory instead")
	default:
		return errNotPlan
	}
}
