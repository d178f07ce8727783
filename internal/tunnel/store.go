package tunnel

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// Store keeps the commands that the user's settings have had, so that they outlast their rules.
// A mark holds only a digest, so a kubeconfig from someone else cannot bring a command of its own.
type Store struct {
	// StateDir is the user's state directory.
	StateDir string
}

// Digest returns the name by which a mark refers to a command's templates.
func Digest(templates []string) string {
	sum := sha256.Sum256([]byte(strings.Join(templates, "\x00")))
	return hex.EncodeToString(sum[:16])
}

func (s Store) path(digest string) string {
	return filepath.Join(s.StateDir, "tunnels", filepath.Base(digest)+".json")
}

// Keep stores a command's templates.
func (s Store) Keep(templates []string) error {
	digest := Digest(templates)
	if s.StateDir == "" || s.read(digest) != nil {
		return nil
	}
	text, _ := json.Marshal(templates) // Strings cannot fail to encode.
	if err := os.MkdirAll(filepath.Dir(s.path(digest)), 0o700); err != nil {
		return err
	}
	return os.WriteFile(s.path(digest), text, 0o600)
}

// read returns nil unless the store has the very templates that a digest was made from.
func (s Store) read(digest string) []string {
	// A relative path could lead into a checkout.
	if !filepath.IsAbs(s.StateDir) {
		return nil
	}
	text, err := os.ReadFile(s.path(digest))
	if err != nil {
		return nil
	}
	var templates []string
	if json.Unmarshal(text, &templates) != nil || len(templates) == 0 || Digest(templates) != digest {
		return nil
	}
	return templates
}

// Command returns the command that opens a tunnel's port. The error says that the port is closed, and why there is none.
func (s Store) Command(t Tunnel) ([]string, error) {
	if t.Digest == "" {
		return nil, t.closed().Try("forward it to the cluster, or give the context's rule a tunnel")
	}
	templates := s.read(t.Digest)
	if templates == nil {
		return nil, problem.New("%w, and its tunnel is not one from your settings", t.closed()).Try("give the context's rule a tunnel, and sync again")
	}
	return t.Fill(templates)
}

// Advice says how to open a tunnel's port by hand.
func (s Store) Advice(t Tunnel) error {
	command, err := s.Command(t)
	if err != nil {
		return err
	}
	return t.closed().Run("%s", Quote(command))
}

func (t Tunnel) closed() *problem.Error {
	return problem.New("%q goes through %s, which is closed", t.Context, t.Address)
}
