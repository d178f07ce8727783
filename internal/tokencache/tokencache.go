// Package tokencache keeps tokens that cost a network call, a 0600 file for
// each identity.
package tokencache

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
)

// margin is the life that a token must have left to be used again.
const margin = 2 * time.Minute

// Cache is a directory. It only saves time, so its failures are no one's concern.
type Cache string

// Get returns the token kept under a key, or else fetches one. fetch says
// whether its token is worth keeping. Processes that ask at once take turns,
// so that the first one's token serves them all.
func (c Cache) Get(ctx context.Context, key string, fetch func() (token cloud.Token, keep bool, err error)) (cloud.Token, error) {
	if token, ok := c.Read(key); ok {
		return token, nil
	}
	unlock := Lock(ctx, string(c)+"-"+key+".lock")
	defer unlock()
	if token, ok := c.Read(key); ok {
		return token, nil
	}
	token, keep, err := fetch()
	if err == nil && keep && time.Until(token.Expires) > margin {
		c.Write(key, token)
	}
	return token, err
}

// Read returns the token under a key, if it has enough life left.
func (c Cache) Read(key string) (token cloud.Token, ok bool) {
	data, err := os.ReadFile(filepath.Join(string(c), key))
	ok = err == nil && json.Unmarshal(data, &token) == nil && time.Until(token.Expires) > margin
	return token, ok
}

// Write keeps a token, and removes those that have expired.
func (c Cache) Write(key string, token cloud.Token) {
	entries, _ := os.ReadDir(string(c))
	for _, e := range entries {
		if _, ok := c.Read(e.Name()); !ok {
			_ = os.Remove(filepath.Join(string(c), e.Name()))
		}
	}
	if os.MkdirAll(string(c), 0o700) != nil {
		return
	}
	f, err := os.CreateTemp(string(c), "new")
	if err != nil {
		return
	}
	defer os.Remove(f.Name())
	if err := json.NewEncoder(f).Encode(token); f.Close() == nil && err == nil {
		_ = os.Rename(f.Name(), filepath.Join(string(c), key))
	}
}
