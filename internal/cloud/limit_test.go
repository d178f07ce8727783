package cloud_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
)

func TestAPauseDoesNotCountAgainstALimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		ctx, clock := cloud.WithClock(t.Context())
		ctx, cancel := cloud.Limit(ctx, 10*time.Second)
		defer cancel()

		time.Sleep(3 * time.Second)
		resume := clock.Pause()
		time.Sleep(time.Minute)
		resume()
		<-ctx.Done()

		if took := time.Since(start); took != 70*time.Second {
			t.Errorf("the limit came after %s", took)
		}
		if cause := context.Cause(ctx); cause.Error() != "no answer within 10s" {
			t.Errorf("the cause is %v", cause)
		}
	})
}
