package cloud

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// smallReply bounds the body of an error. A reply up to this size never waits for another.
	smallReply = 1 << 20
	// maxReply bounds a reply that is not a state, and all the pages of one list together.
	maxReply = 64 << 20
	// leastPage is what a page counts as at least, so that a list of empty pages ends too.
	leastPage = 16 << 10
)

// MaxClusters bounds the list of a region or a subscription, each of whose clusters
// takes a call of its own. It is above what the clouds allow there.
const MaxClusters = 10_000

// TooManyClusters is the error for a list that passes [MaxClusters].
func TooManyClusters() error { return badReply("the list has over 10,000 clusters") }

// largeReplyRoom holds the one buffer that large replies are read into, in turn. It
// belongs to the process, as the memory does that many endless replies would fill.
var largeReplyRoom = sync.OnceValue(func() chan *bytes.Buffer {
	room := make(chan *bytes.Buffer, 1)
	// There is space for a byte past the limit and for one more read, so it never grows.
	room <- bytes.NewBuffer(make([]byte, 0, maxReply+1+bytes.MinRead))
	return room
})

type (
	stateKey struct{}
	listKey  struct{}
)

// ForState marks the requests that fetch a state. A state is streamed by a reader
// with limits of its own, so only an error's body is bounded here.
func ForState(ctx context.Context) context.Context { return context.WithValue(ctx, stateKey{}, true) }

// ForList marks the requests for the pages of one list, which share one limit.
func ForList(ctx context.Context) context.Context {
	return context.WithValue(ctx, listKey{}, new(atomic.Int64))
}

// Bounded is a transport that applies [Bound] to every reply, and logs each request for --verbose.
func Bounded(next http.RoundTripper) http.RoundTripper {
	return Transport(func(request *http.Request) (*http.Response, error) {
		started := time.Now()
		response, err := next.RoundTrip(request)
		RecordRequest(request.Context(), started, request, response)
		if err != nil {
			return nil, err
		}
		if err := Bound(request.Context(), response); err != nil {
			return nil, err
		}
		return response, nil
	})
}

// Bound reads a reply's body into memory, before an SDK can read it without a limit.
// It refuses one that is too large, and a success that no API would send.
func Bound(ctx context.Context, response *http.Response) error {
	isSuccess := response.StatusCode/100 == 2
	if isSuccess && ctx.Value(stateKey{}) != nil {
		return nil
	}
	stream := response.Body
	defer stream.Close()

	body, err := io.ReadAll(io.LimitReader(stream, smallReply+1))
	if err != nil {
		return err
	}
	if len(body) > smallReply && !isSuccess {
		return badReply("the reply, a %d %s, is larger than 1 MiB", response.StatusCode, http.StatusText(response.StatusCode))
	}
	if len(body) > smallReply {
		body, err = readLarge(ctx, io.MultiReader(bytes.NewReader(body), stream))
		if err != nil {
			return err
		}
	}
	if isSuccess && saysNothing(body) {
		return NotOwnAnswer("it is empty")
	}
	if isSuccess && strings.HasPrefix(http.DetectContentType(body), "text/html") {
		return NotOwnAnswer("it is a web page")
	}
	listed, isPage := ctx.Value(listKey{}).(*atomic.Int64)
	if isPage && listed.Add(int64(max(len(body), leastPage))) > maxReply {
		return badReply("the list is larger than 64 MiB, or has over 4,096 pages")
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return nil
}

func readLarge(ctx context.Context, stream io.Reader) ([]byte, error) {
	var buffer *bytes.Buffer
	select {
	case buffer = <-largeReplyRoom():
		defer func() { largeReplyRoom() <- buffer }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	buffer.Reset()
	if _, err := buffer.ReadFrom(io.LimitReader(stream, maxReply+1)); err != nil {
		return nil, err
	}
	if buffer.Len() > maxReply {
		return nil, badReply("the reply is larger than 64 MiB")
	}
	return bytes.Clone(buffer.Bytes()), nil
}
