package cloud

import (
	"bytes"
	"io"
	"net/http"
	"runtime"
	"testing"
)

// letters is an endless stream of one letter.
type letters byte

func (l letters) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(l)
	}
	return len(p), nil
}

// bounded returns what is left to read of a reply that has been through [Bound].
func bounded(t *testing.T, body io.Reader) (io.Reader, error) {
	t.Helper()
	response := &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(body)}
	err := Bound(t.Context(), response)
	return response.Body, err
}

func TestEndlessRepliesShareTheirMemory(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	errs := Each([]letters("abcdefgh"), func(l letters) error {
		_, err := bounded(t, l)
		return err
	})
	runtime.ReadMemStats(&after)

	for _, err := range errs {
		if err == nil || err.Error() != "the reply is larger than 64 MiB" {
			t.Errorf("got %v", err)
		}
	}
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 2*maxReply {
		t.Errorf("%d replies took %d MiB", len(errs), allocated>>20)
	}
}

func TestLargeRepliesStayApart(t *testing.T) {
	const size = 3 << 20
	names := []letters("abcd")
	replies := Each(names, func(l letters) io.Reader {
		reply, err := bounded(t, io.LimitReader(l, size))
		if err != nil {
			t.Error(err)
		}
		return reply
	})
	for i, reply := range replies {
		body, _ := io.ReadAll(reply)
		if !bytes.Equal(body, bytes.Repeat([]byte{byte(names[i])}, size)) {
			t.Errorf("reply %c has changed", names[i])
		}
	}
}
