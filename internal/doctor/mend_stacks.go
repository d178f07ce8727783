package doctor

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
	"github.com/tfctx/kubectl-tfctx/internal/verbose"
)

// This file finds the stacks that a fix can reach. A module, a linked file and a root
// with several environments all serve stacks that the user may not have asked about.

// addOtherStacks examines the rest of the checkouts, offline and without the user's variables.
func (m *mender) addOtherStacks(ctx context.Context) error {
	m.others = Request{Opener: m.Opener, Contexts: m.Contexts, Stack: stack.Request{Offline: true}}
	isListed := map[stack.Location]bool{}
	for _, d := range m.diagnoses {
		isListed[stack.Location{Dir: d.realDir, Env: d.Env}] = true
	}
	for _, top := range m.checkouts() {
		// A folder that cannot be read has no stack that could be examined.
		found, _ := m.Opener.FindIn(files.Like(".", top), stack.Search{Recursive: true, AllEnvs: true}, m.others.Stack)
		for _, l := range found {
			key := stack.Location{Dir: files.RealPath(l.Dir), Env: l.Env}
			if !isListed[key] {
				m.others.Locations = append(m.others.Locations, l)
			}
			isListed[key] = true
		}
	}
	diagnoses, err := Run(ctx, m.others)
	m.diagnoses = append(m.diagnoses, diagnoses...)
	m.indexStacks()
	return err
}

// checkouts returns the real path of each stack's repository, and of each named directory that is in none.
func (m *mender) checkouts() []string {
	var tops []string
	for _, d := range m.diagnoses {
		if top := files.RepositoryOf(d.realDir); top != "" {
			tops = append(tops, top)
		}
	}
	for _, dir := range m.Named {
		dir = files.RealPath(dir)
		if files.RepositoryOf(dir) == "" && !files.IsTooWide(dir) {
			tops = append(tops, dir)
		}
	}
	slices.Sort(tops)
	return slices.Compact(tops)
}

func (m *mender) indexStacks() {
	m.stacksOfPath = map[string][]int{}
	for i, d := range m.diagnoses {
		for _, dir := range append([]string{d.realDir}, d.codeDirs...) {
			for _, path := range append(linksIn(dir), dir) {
				path = files.RealPath(path)
				m.stacksOfPath[path] = append(m.stacksOfPath[path], i)
			}
		}
	}
}

func linksIn(dir string) []string {
	var links []string
	for _, entry := range (files.Disk{}).List(dir) {
		if entry.Type() == fs.ModeSymlink {
			links = append(links, filepath.Join(dir, entry.Name()))
		}
	}
	return links
}

// stacksReading returns the indexes of the stacks that have any of some files, and that of one more.
func (m *mender) stacksReading(realPaths []string, own int) []int {
	stacks := []int{own}
	for _, path := range realPaths {
		stacks = append(stacks, m.stacksOfPath[path]...)
		stacks = append(stacks, m.stacksOfPath[filepath.Dir(path)]...)
	}
	slices.Sort(stacks)
	return slices.Compact(stacks)
}

// examine diagnoses some stacks, whose indexes are in order, as they would be with some drafts.
func (m *mender) examine(ctx context.Context, stacks []int, drafts map[string][]byte) (map[int]Diagnosis, error) {
	asked := m.withDrafts(drafts)
	others := m.others.withDrafts(drafts)
	for _, i := range stacks {
		if i < len(m.Locations) {
			asked.Locations = append(asked.Locations, m.Locations[i])
		} else {
			others.Locations = append(others.Locations, m.others.Locations[i-len(m.Locations)])
		}
	}
	ofAsked, err := Run(ctx, asked)
	if err != nil {
		return nil, err
	}
	if err := ApplySettings(verbose.From(ctx), ofAsked); err != nil {
		return nil, err
	}
	ofOthers, err := Run(ctx, others)
	if err != nil {
		return nil, err
	}

	byIndex := map[int]Diagnosis{}
	for n, d := range slices.Concat(ofAsked, ofOthers) {
		byIndex[stacks[n]] = d
	}
	return byIndex, nil
}

// withDrafts returns a request that has no locations yet, and reads some drafts in the place of their files.
func (r Request) withDrafts(drafts map[string][]byte) Request {
	r.Stack.Files = files.Drafts{Contents: drafts}
	r.Locations = nil
	return r
}
