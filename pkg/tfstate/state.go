// Package tfstate reads what Terraform and OpenTofu write about the things
// they manage: state files of versions 3 and 4, "terraform output -json", and
// "terraform show -json" of a state or a plan.
//
// The format is told by content. Input is streamed and only the resource
// types asked for are kept, so memory follows the result and not the file.
package tfstate

import (
	"errors"
	"strconv"
)

// State is one document, in the same shape whatever its format was.
type State struct {
	// Lineage and Serial are set by state files only.
	Lineage string
	Serial  uint64
	// Resources holds the live instances of the kept types. For a plan these
	// are the ones that exist before it is applied.
	Resources []Resource
	// Planned holds the instances of the kept types that a plan would create,
	// with the attributes that are known before the apply.
	Planned []Resource
	// Outputs is an object with a field for each output of the root module.
	Outputs Value
}

// Resource is one instance of a resource or data source.
type Resource struct {
	// Address is Terraform's, such as module.a["x"].aws_eks_cluster.this[0].
	Address    string
	Type       string
	Data       bool
	Attributes Value
	// Provider is the configuration that last managed it. Only state files of version 4 tell.
	Provider string
}

// The reasons for which [Read] refuses its input. Its errors wrap one of
// them, unless reading itself failed, and never quote the input.
var (
	ErrEmpty         = errors.New("it is empty")
	ErrTruncated     = errors.New("it is cut short")
	ErrMalformed     = errors.New("it is not valid JSON")
	ErrEncrypted     = errors.New("it is OpenTofu state under encryption")
	ErrBackendRecord = errors.New("it holds backend settings, not state")
	ErrPlainOutputs  = errors.New("it holds outputs as text, not as JSON")
	ErrBinaryPlan    = errors.New("it is a binary plan or another zip archive")
	ErrVersion       = errors.New("its format version is not supported")
	ErrSeveral       = errors.New("it holds more than one state or set of outputs")
	ErrTooLarge      = errors.New("it is beyond the limits of what is read")
	ErrNotState      = errors.New("it is not Terraform state, a plan or outputs")
)

// address writes an instance's address. key is its count or for_each key.
func address(module string, data bool, resourceType, name string, key Value) string {
	addr := resourceType + "." + name
	if data {
		addr = "data." + addr
	}
	if module != "" {
		addr = module + "." + addr
	}
	switch key.kind {
	case kindString:
		return addr + "[" + strconv.Quote(key.text) + "]"
	case kindLiteral:
		return addr + "[" + key.text + "]"
	default:
		return addr
	}
}
