package planfile

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// maxMembers is far above the number of files in any root with its modules.
const maxMembers = 100_000

// archive has the members of a saved plan, by name.
type archive map[string]*zip.File

func readSaved(data []byte) (*Plan, error) {
	members, err := openArchive(data)
	if err != nil {
		return nil, err
	}
	if members["tfplan"] == nil {
		return nil, errNotPlan
	}
	message, err := members.read("tfplan")
	if err != nil {
		return nil, err
	}
	p, err := decodePlan(message)
	if err != nil {
		return nil, err
	}
	p.readStates = members.readStates
	p.Code, err = members.readCode()
	return p, err
}

// openArchive goes by the sizes that the members declare, since reading one fails if it turns out larger.
func openArchive(data []byte) (archive, error) {
	reader, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, errCutShort
	}
	members := archive{}
	var total uint64
	for _, member := range reader.File {
		total += min(member.UncompressedSize64, MaxSize+1)
		members[member.Name] = member
	}
	if total > MaxSize || len(members) > maxMembers {
		return nil, errTooLarge
	}
	return members, nil
}

func (a archive) open(name string) (io.ReadCloser, error) {
	if a[name] == nil {
		return nil, problem.New("it has no %s, as the plans of Terraform 1.0 and later do", name).Try(passJSON)
	}
	content, err := a[name].Open()
	if err != nil {
		return nil, errCutShort
	}
	return content, nil
}

func (a archive) read(name string) ([]byte, error) {
	content, err := a.open(name)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	data, err := io.ReadAll(content)
	if err != nil {
		return nil, errCutShort
	}
	return data, nil
}

func (a archive) readStates(keep func(resourceType string) bool) (States, error) {
	previous, err := a.readState("tfstate-prev", keep)
	if err != nil {
		return States{}, err
	}
	refreshed, err := a.readState("tfstate", keep)
	return States{Previous: previous, Refreshed: refreshed}, err
}

func (a archive) readState(name string, keep func(resourceType string) bool) (*tfstate.State, error) {
	content, err := a.open(name)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	state, err := tfstate.Read(content, keep)
	switch {
	case err == nil:
		return state, nil
	case errors.Is(err, tfstate.ErrTooLarge) || errors.Is(err, tfstate.ErrVersion) || errors.Is(err, tfstate.ErrEncrypted):
		return nil, explain(err)
	default:
		return nil, errCutShort
	}
}
