package backend

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

const localType = "local"

// settings is a backend's type and, of its configuration, only what a local
// one has. The rest may hold secrets.
type settings struct {
	Type   string `json:"type"`
	Config struct {
		Path         string `json:"path"`
		WorkspaceDir string `json:"workspace_dir"`
	} `json:"config"`
}

// readSettings prefers the record that init left, which includes
// -backend-config, unless the code has since moved to a remote backend.
func readSettings(dir, dataDir string) (settings, error) {
	block := readBlock(dir)
	if block.Type != localType {
		return block, nil
	}
	path := filepath.Join(dataDir, stateFile)
	data, err := tfconfig.ReadText(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(bytes.TrimSpace(data)) == 0 {
		return block, nil
	}
	var record struct {
		Backend    settings `json:"backend"`
		StateStore settings `json:"state_store"`
	}
	// The decoder's message is withheld: it can quote the record.
	if err != nil || json.Unmarshal(data, &record) != nil {
		return settings{}, problem.New("its backend record, %s, cannot be read", path).Run("%s", command(dir, "init -reconfigure"))
	}
	for _, s := range []settings{record.StateStore, record.Backend} {
		if s.Type != "" {
			return s, nil
		}
	}
	return block, nil
}

// readBlock returns the last backend block, as override files come last.
func readBlock(dir string) settings {
	s := settings{Type: localType}
	schema := &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
		{Type: "backend", LabelNames: []string{"type"}},
		{Type: "state_store", LabelNames: []string{"type"}},
		{Type: "cloud"},
	}}
	for _, terraform := range tfconfig.Blocks(dir, "terraform") {
		content, _, _ := terraform.Body.PartialContent(schema)
		for _, block := range content.Blocks {
			s = settings{Type: block.Type}
			if len(block.Labels) > 0 {
				s.Type = block.Labels[0]
			}
			s.Config.Path = tfconfig.Literal(block.Body, "path")
			s.Config.WorkspaceDir = tfconfig.Literal(block.Body, "workspace_dir")
		}
	}
	return s
}
