package cloud

import (
	"context"
	"net/http"
	"os/exec"
	"strconv"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/verbose"
)

type secretPathKey struct{}

// WithSecretPath marks the requests whose path may be a credential, so that --verbose leaves it out.
func WithSecretPath(ctx context.Context) context.Context {
	return context.WithValue(ctx, secretPathKey{}, true)
}

// RecordRequest logs the method, host, path and status of a request. The response is nil if there was none.
func RecordRequest(ctx context.Context, started time.Time, request *http.Request, response *http.Response) {
	log := verbose.From(ctx)
	if log == nil {
		return
	}
	path := request.URL.EscapedPath()
	// A redirect often leads to a signed address.
	isRedirected := request.Response != nil
	if isRedirected || ctx.Value(secretPathKey{}) != nil {
		path = verbose.HiddenPath
	}
	status := "no answer"
	if response != nil && response.StatusCode != 0 {
		status = strconv.Itoa(response.StatusCode)
	}
	log.Record(verbose.Request, started, request.Method+" "+request.URL.Host+path, status)
}

// Output runs a program as [exec.Cmd.Output] does, and logs its name without its arguments.
func Output(ctx context.Context, cmd *exec.Cmd) ([]byte, error) {
	started := time.Now()
	out, err := cmd.Output()
	verbose.From(ctx).Record(verbose.Program, started, cmd.Path, verbose.Outcome(err))
	return out, err
}
