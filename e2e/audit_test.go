//go:build e2e

package e2e

import (
	"encoding/json"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
)

// auditPolicy logs each request before it is served, so that the log is whole when a client has its answer.
const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [ResponseComplete]
rules: [{level: None, users: ["system:apiserver", test]}, {level: Metadata}]
`

type auditEvent struct{ Verb, RequestURI string }

// audit returns a function that gives the requests which the server has had since.
func (s *apiServer) audit() func() []auditEvent {
	read := func() string { return string(got(os.ReadFile(shared(s.name + "/audit.log")))) }
	before := len(read())
	return func() (events []auditEvent) {
		for line := range strings.Lines(read()[before:]) {
			var e auditEvent
			must(json.Unmarshal([]byte(line), &e))
			events = append(events, e)
		}
		return events
	}
}

// strays counts the requests to port 80 of the tests' own loopback.
var strays = sync.OnceValue(func() *atomic.Int64 {
	var count atomic.Int64
	listener := got(net.Listen("tcp", "127.0.0.1:80"))
	go func() {
		must(http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			count.Add(1)
			w.WriteHeader(http.StatusForbidden)
		})))
	}()
	return &count
})
