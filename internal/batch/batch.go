// Package batch spreads work on a long list over the cores.
package batch

import (
	"errors"
	"runtime"
	"slices"
	"sync"
)

// Map gives a function a few items at a time, on every core, and joins its results in order.
func Map[Item, Result any](items []Item, work func([]Item) ([]Result, error)) ([]Result, error) {
	// The YAML encoder keeps all of a document in a queue, so small ones are quicker even on one core.
	const batchSize = 8
	batches := slices.Collect(slices.Chunk(items, batchSize))
	results := make([][]Result, len(batches))
	errs := make([]error, len(batches))

	workers := min(runtime.GOMAXPROCS(0), len(batches))
	var running sync.WaitGroup
	for first := range workers {
		running.Go(func() {
			for i := first; i < len(batches); i += workers {
				results[i], errs[i] = work(batches[i])
			}
		})
	}
	running.Wait()
	return slices.Concat(results...), errors.Join(errs...)
}
