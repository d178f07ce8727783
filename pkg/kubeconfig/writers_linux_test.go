package kubeconfig

import (
	"testing"
	"time"
)

func TestAnOpenFileIsWaitedFor(t *testing.T) {
	for n := range len(asAWSWrites) {
		wantOnlyWholeBelieved(t, asAWSWrites[:n], asAWSWrites, 15*time.Millisecond, true)
	}
}

func TestAStalledWriterIsWaitedFor(t *testing.T) {
	for _, start := range []string{"", "apiVersion: v1\n" + twoClusters} {
		wantOnlyWholeBelieved(t, start, asAWSWrites, 4005*time.Millisecond, true)
	}
}
