package backend

import (
	"context"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/cloud/azure"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// IsPrefix reports whether an address stands for many states: a bucket, a container
// or an organization, or a folder in one, which ends in a slash.
func IsPrefix(address string) bool {
	place, _, _ := strings.Cut(address, "?")
	scheme, rest, _ := strings.Cut(place, "://")
	segments := strings.Split(rest, "/")
	_, isAzure := azure.AccountAt(segments[0])
	isFolder := strings.HasSuffix(rest, "/")
	switch {
	case scheme == "s3" || scheme == "gs":
		return isFolder || len(segments) == 1
	case scheme == "tfe" || isAzure:
		return len(segments) == 2 || isFolder && len(segments) > 2
	default:
		return false
	}
}

// anyName completes a prefix to the address of a state, by which its backend can be opened.
const anyName = "any"

// StateBelow returns the address of some state below a prefix, which need not exist.
func StateBelow(prefix string) string {
	place, query, hasQuery := strings.Cut(prefix, "?")
	address := strings.TrimSuffix(place, "/") + "/" + anyName
	if hasQuery {
		address += "?" + query
	}
	return address
}

// maxListed bounds the states that one prefix may stand for.
const maxListed = 20_000

// StatesBelow returns the addresses of the states below a prefix. The backend must have been opened by [StateBelow].
func (b *Backend) StatesBelow(ctx context.Context, prefix string) ([]string, error) {
	names, err := b.namesBelow(ctx)
	if err != nil {
		return nil, err
	}
	if len(names) > maxListed {
		return nil, problem.New("it has more than %d objects that may be states", maxListed).Try("name a narrower prefix")
	}
	place, query, hasQuery := strings.Cut(prefix, "?")
	var addresses []string
	for _, name := range names {
		if strings.HasPrefix(place, "https://") {
			name = (&url.URL{Path: name}).EscapedPath()
		}
		address := strings.TrimSuffix(place, "/") + "/" + name
		if hasQuery {
			address += "?" + query
		}
		addresses = append(addresses, address)
	}
	slices.Sort(addresses)
	return addresses, nil
}

// namesBelow returns what goes in the place of [anyName].
func (b *Backend) namesBelow(ctx context.Context) ([]string, error) {
	switch s := b.store.(type) {
	case hcp:
		s.name = ""
		return s.workspaces(ctx)
	case bucket:
		folder := strings.TrimSuffix(s.object, anyName)
		objects, err := s.List(ctx, folder)
		var names []string
		for _, object := range objects {
			if mayBeState(object) {
				names = append(names, strings.TrimPrefix(object, folder))
			}
		}
		return names, err
	default:
		return nil, problem.New("its states cannot be listed")
	}
}

// mayBeState goes by an object's name. A key is whatever its author chose, so only what is known to be something else is left out.
func mayBeState(name string) bool {
	others := []string{
		".backup", ".bak", ".gz", ".hcl", ".html", ".jpg", ".lock", ".log", ".md", ".old", ".pdf", ".plan", ".png", ".sh", ".tar", ".tf", ".tflock",
		".tfplan", ".tfvars", ".tgz", ".txt", ".yaml", ".yml", ".zip",
	}
	// A ? could make it pass for another source.
	return !strings.HasSuffix(name, "/") && !strings.Contains(name, "?") && !slices.Contains(others, path.Ext(name))
}
