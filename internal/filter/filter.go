// Package filter chooses clusters by their names and tags.
package filter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/glob"
)

// Filter is the same in flags, settings and marks. The zero Filter admits all.
type Filter struct {
	Include []string `json:"include,omitempty" yaml:"include"`
	Exclude []string `json:"exclude,omitempty" yaml:"exclude"`
	// Tags are KEY=VALUE, and must all be on a cluster.
	Tags []string `json:"tags,omitempty" yaml:"tag"`
}

// IsEmpty reports whether f admits everything.
func (f Filter) IsEmpty() bool { return len(f.Include)+len(f.Exclude)+len(f.Tags) == 0 }

// Admits reports whether a cluster that goes by any of the names passes.
func (f Filter) Admits(tags map[string]string, names ...string) bool {
	for _, tag := range f.Tags {
		name, want, _ := strings.Cut(tag, "=")
		if value, ok := tags[name]; !ok || value != want {
			return false
		}
	}
	return (len(f.Include) == 0 || glob.Any(f.Include, names...)) && !glob.Any(f.Exclude, names...)
}

// Implied returns the tags that a cluster has if f admits it.
func (f Filter) Implied() map[string]string {
	tags := map[string]string{}
	for _, tag := range f.Tags {
		name, value, _ := strings.Cut(tag, "=")
		tags[name] = value
	}
	return tags
}

// CheckTag refuses what is not KEY=VALUE.
func CheckTag(tag string) error {
	if strings.Index(tag, "=") < 1 {
		return fmt.Errorf("%q is not KEY=VALUE", tag)
	}
	return nil
}

// Over returns f together with a project's filter, unless f names the clusters that it wants.
func (f Filter) Over(project Filter) Filter {
	if len(f.Include) > 0 {
		return f
	}
	return Filter{project.Include, slices.Concat(f.Exclude, project.Exclude), slices.Concat(f.Tags, project.Tags)}
}
