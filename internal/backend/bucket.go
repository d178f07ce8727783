package backend

import (
	"context"
	"encoding/base64"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// bucket keeps the default workspace's state in one object, and that of any
// other under its name between a prefix and a suffix.
type bucket struct {
	cloud.Bucket

	object, prefix, suffix string
	// base is the bucket's URL, and endpoint its server unless that is the cloud's own.
	base     string
	endpoint *url.URL
	// hasConfiguredEndpoint is set if that server is from the user's AWS settings, and not from the backend's.
	hasConfiguredEndpoint bool
}

func (b bucket) name(workspace string) string {
	if workspace == tfconfig.DefaultWorkspace || workspace == "" {
		return b.object
	}
	return b.prefix + workspace + b.suffix
}

// key holds the endpoint, or any server could pass for any bucket.
func (b bucket) key(workspace string) string {
	key := b.base + "/" + b.name(workspace)
	if e := b.endpoint; e != nil && e.Host != "" {
		key += endpointMark + e.Scheme + "://" + e.Host + strings.TrimSuffix(e.Path, "/")
	}
	return key
}

const endpointMark = "?endpoint="

func (b bucket) open(ctx context.Context, workspace string) (io.ReadCloser, error) {
	return b.Get(ctx, b.name(workspace))
}

func (b bucket) workspaces(ctx context.Context) ([]string, error) {
	objects, err := b.List(ctx, b.prefix)
	var names []string
	for _, object := range objects {
		if name, ok := strings.CutSuffix(strings.TrimPrefix(object, b.prefix), b.suffix); ok {
			names = append(names, name)
		}
	}
	if err != nil {
		return nil, err
	}
	// If it cannot be told whether the default one is there, reading it will say why.
	if objects, err := b.List(ctx, b.object); err != nil || slices.Contains(objects, b.object) {
		names = append(names, tfconfig.DefaultWorkspace)
	}
	return names, nil
}

// customerKey decodes an encryption key, or returns nil for none.
func customerKey(text string) (key []byte, err error) {
	const size = 32
	if text != "" {
		key, err = base64.StdEncoding.DecodeString(strings.TrimSpace(text))
		if err != nil || len(key) != size {
			return nil, problem.New("its encryption key is not 32 bytes in base64").Try("check the key in the backend's settings, or in the environment")
		}
	}
	return key, nil
}
