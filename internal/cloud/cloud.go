// Package cloud is what the three clouds' clients share. Only the packages
// below it import an SDK, and they only ever read.
package cloud

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// Client asks one cloud. A failure is a scan with an error, whose key says
// what could not be asked.
type Client interface {
	// List scans where the user has said to look. A region or account in near
	// says more exactly where.
	List(ctx context.Context, near cluster.Identity) []cluster.Scan
	// Describe asks about one cluster, by its cloud address.
	Describe(ctx context.Context, id cluster.Identity) cluster.Scan
}

// Token logs in to a cluster.
type Token struct {
	Value   string
	Expires time.Time
}

// maxCalls bounds the calls in flight, over all clouds.
const maxCalls = 32

// Pool bounds and counts calls.
type Pool struct {
	slots       chan struct{}
	asked, done *atomic.Int64
}

// NewPool returns an idle pool.
func NewPool() *Pool {
	return &Pool{make(chan struct{}, maxCalls), new(atomic.Int64), new(atomic.Int64)}
}

// Narrowed returns a pool with a bound of its own, whose calls p counts.
func (p *Pool) Narrowed(calls int) *Pool { return &Pool{make(chan struct{}, calls), p.asked, p.done} }

// Progress returns how many calls have ended, and how many there are so far.
func (p *Pool) Progress() (done, asked int64) { return p.done.Load(), p.asked.Load() }

// Call makes one call, which must not itself wait for another, when its turn comes.
func Call[T any](ctx context.Context, p *Pool, call func() (T, error)) (result T, err error) {
	p.asked.Add(1)
	defer p.done.Add(1)
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
		result, err = call()
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx) // which says more than the SDK's wrapping
	}
	return result, err
}

// Each maps items side by side, and keeps their order.
func Each[In, Out any](items []In, f func(In) Out) []Out {
	results := make([]Out, len(items))
	var all sync.WaitGroup
	for i, item := range items {
		all.Go(func() { results[i] = f(item) })
	}
	all.Wait()
	return results
}

// Failure is the scan of something that could not be asked at all.
func Failure(key string, err error) cluster.Scan {
	return cluster.Scan{Source: cluster.Source{Key: key}, Err: err}
}

// Finding is the answer about one cluster.
type Finding struct {
	platform.Description

	// Unusable says why the cluster can have no context.
	Unusable error
	// Absent is set when the cloud says that there is no such cluster.
	Absent bool
	// Err says why there is no answer.
	Err error
}

// NewScan gathers the findings of one source. It is complete only if whole is
// set and every call succeeded; err is the failure of the listing itself.
func NewScan(key string, whole bool, err error, findings ...Finding) cluster.Scan {
	scan := cluster.Scan{Source: cluster.Source{Key: key}, Status: cluster.Complete, Err: err}
	for _, f := range findings {
		origin := cluster.Origin{Source: scan.Source, Address: f.Name, Rank: cluster.Cloud}
		s, invalid := platform.Sight(f.Description)
		switch {
		case f.Err != nil:
			if scan.Err == nil {
				scan.Err = fmt.Errorf("cluster %s: %w", f.Name, f.Err)
			}
		case f.Absent:
			scan.Absent = append(scan.Absent, f.ID())
		case f.Unusable != nil || invalid != nil:
			scan.Skipped = append(scan.Skipped, cluster.Skip{Identity: f.Identity, Origin: origin, Tags: f.Tags, Err: cmp.Or(f.Unusable, invalid)})
		default:
			s.Origin = origin
			scan.Sightings = append(scan.Sightings, s)
		}
	}
	switch {
	case scan.Err != nil && len(scan.Sightings)+len(scan.Skipped) == 0:
		scan.Status = cluster.Failed
	case scan.Err != nil || !whole:
		scan.Status = cluster.Partial
	}
	return scan
}

// ErrNotReady is wrapped by [NotReady].
var ErrNotReady = errors.New("its status")

// NotReady is the reason for a cluster whose status is not a working one.
func NotReady(status string) error {
	return problem.New("%w is %s", ErrNotReady, status).Try("sync again once it is running, or leave it out with --exclude")
}

// Brief shortens an SDK's error, which may run to pages and quote a reply, to
// its innermost cause's first line.
func Brief(err error) error {
	// What is wrapped around this one may quote a URL with a token in it.
	if reply, ok := errors.AsType[replyError](err); ok {
		return reply
	}
	if problem.Remedy(err) != nil {
		return err
	}
	line, _, _ := strings.Cut(strings.TrimSpace(problem.OS(err).Error()), "\n")
	return fmt.Errorf("%.300s", line)
}

// Unanswered shortens the error of a request, and gives it a remedy unless it has one.
func Unanswered(err error, remedy string) error {
	if problem.Remedy(err) != nil {
		return Brief(err)
	}
	return problem.New("%w", Brief(err)).Try(remedy)
}

// Value is what a pointer in an SDK's reply points to, or the zero value.
func Value[T any](p *T) (v T) {
	if p != nil {
		v = *p
	}
	return v
}
