package kubeconfig

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/client-go/tools/clientcmd/api"
)

// These tests run on synctest's clock, which moves only while the store waits.
// The other writer acts between two of the store's looks at the file.

const (
	twoClusters = "clusters:\n- cluster:\n    server: https://a.example\n  name: a\n- cluster:\n    server: https://b.example\n  name: b\n"
	twoContexts = "contexts:\n- context:\n    cluster: a\n    user: a\n  name: a\n- context:\n    cluster: b\n    user: b\n  name: b\ncurrent-context: a\n"
	twoUsers    = "users:\n- name: a\n  user:\n    token: first\n- name: b\n  user:\n    token: second\n"

	// asAWSWrites is also how kubectl orders a file.
	asAWSWrites = "apiVersion: v1\n" + twoClusters + twoContexts + "kind: Config\n" + twoUsers
)

func writeNow(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.WriteFile(path, []byte(text), 0o600), os.Chtimes(path, time.Time{}, time.Now())); err != nil {
		t.Error(err)
	}
}

func switchToB(ctx context.Context, s Store) error {
	return s.Switch(ctx, func(*Outline) (string, error) { return "b", nil })
}

// wantOnlyWholeBelieved reads a file that has only its start, and gets the rest after a delay.
func wantOnlyWholeBelieved(t *testing.T, start, whole string, delay time.Duration, staysOpen bool) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		s := scratchStore(t, "")
		writeNow(t, s.Paths[0], start)
		if staysOpen {
			open, err := os.OpenFile(s.Paths[0], os.O_WRONLY, 0)
			if err != nil {
				t.Fatal(err)
			}
			defer open.Close()
		}
		filling := time.AfterFunc(delay, func() { writeNow(t, s.Paths[0], whole) })
		defer filling.Stop()

		var believed string
		plan := func(files fileList) ([]revision, error) {
			believed = string(files[0].data)
			return nil, nil
		}
		if err := s.transact(t.Context(), plan, commit); err != nil || believed != whole {
			t.Fatalf("believed %q: %v", believed, err)
		}
	})
}

func TestAnUpdateInTheGapLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := scratchStore(t, "")
		writeNow(t, s.Paths[0], "")
		filling := time.AfterFunc(505*time.Millisecond, func() { writeNow(t, s.Paths[0], asAWSWrites) })
		defer filling.Stop()

		update(t, s, addUser)
		if got := stored(t, s); !strings.HasPrefix(got, asAWSWrites+"- name: new\n") {
			t.Fatalf("got:\n%s", got)
		}
		if _, err := s.Undo(t.Context()); err != nil || stored(t, s) != asAWSWrites {
			t.Fatalf("the backup has %q: %v", stored(t, s), err)
		}
	})
}

func TestAFileCutShortIsWaitedFor(t *testing.T) {
	const flow = "clusters: [{name: a, cluster: {server: x}}]\ncontexts: [{name: a, context: {cluster: a, user: a}}]\nusers: [{name: a}]\n"
	for _, whole := range []string{asAWSWrites, twoClusters + twoUsers + twoContexts, flow, `{"users": [{"name": "a"}]}`} {
		for n := range len(whole) {
			// These starts are sound kubeconfigs in every respect.
			if start := whole[:n]; !strings.HasSuffix(start, "first\n- name: b\n") && whole[n:] != "current-context: a\n" {
				wantOnlyWholeBelieved(t, start, whole, 15*time.Millisecond, false)
			}
		}
	}
}

func TestEveryReaderWaits(t *testing.T) {
	for name, read := range map[string]func(context.Context, Store) error{
		"switch": switchToB,
		"load": func(_ context.Context, s Store) error {
			config, err := s.Load()
			if err == nil && config.AuthInfos["b"] == nil {
				return errors.New("a user is missing")
			}
			return err
		},
		"outline": func(_ context.Context, s Store) error {
			outline, err := s.Outline()
			if err == nil && !outline.Has("b") {
				return errors.New("a context is missing")
			}
			return err
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := scratchStore(t, "")
			writeNow(t, s.Paths[0], "")
			filling := time.AfterFunc(505*time.Millisecond, func() { writeNow(t, s.Paths[0], asAWSWrites) })
			defer filling.Stop()
			if err := read(t.Context(), s); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		})
	}
}

func TestAWholeFileIsNotWaitedFor(t *testing.T) {
	flowContext := strings.Replace(asAWSWrites, "context:\n    cluster: a\n    user: a", "context: {cluster: a, user: a}", 1)
	for _, text := range []string{asAWSWrites, flowContext, twoClusters + twoUsers + twoContexts, `{"contexts": [{"name": "b"}]}`} {
		synctest.Test(t, func(t *testing.T) {
			s := scratchStore(t, "")
			writeNow(t, s.Paths[0], text)
			start := time.Now()
			if err := switchToB(t.Context(), s); err != nil || time.Since(start) > 0 {
				t.Errorf("waited %s, with %v, for:\n%s", time.Since(start), err, text)
			}
		})
	}
}

func TestOnlyAnotherProgramsWriteIsWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := scratchStore(t, "")
		writeNow(t, s.Paths[0], twoContexts)
		start := time.Now()
		update(t, s, addUser)
		if err := switchToB(t.Context(), s); err != nil || time.Since(start) != time.Second {
			t.Errorf("waited %s, with %v; want one second, before the first write", time.Since(start), err)
		}
	})
}

func TestAFileThatNeverSettlesIsLeftAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := scratchStore(t, "")
		writeNow(t, s.Paths[0], "")
		go func() {
			for range 100 {
				time.Sleep(505 * time.Millisecond)
				writeNow(t, s.Paths[0], "")
			}
		}()
		_, err := s.Update(t.Context(), "", func(c *api.Config) error { addUser(c); return nil })
		if err == nil || !strings.Contains(err.Error(), "keeps writing") || stored(t, s) != "" {
			t.Errorf("got %v, and %q", err, stored(t, s))
		}
		time.Sleep(time.Minute)
	})
}

func TestAWriteJustBeforeTheRenameIsKept(t *testing.T) {
	s := scratchStore(t, asAWSWrites)
	const theirs = asAWSWrites + "- name: theirs\n"
	plan := func(files fileList) ([]revision, error) {
		return []revision{{files[0], content{files[0].data, []byte("- name: ours\n")}}}, nil
	}
	err := s.transact(t.Context(), plan, func(revisions []revision) error {
		if stored(t, s) != theirs {
			writeSettled(t, s.Paths[0], theirs)
		}
		return commit(revisions)
	})
	if got := stored(t, s); err != nil || got != theirs+"- name: ours\n" {
		t.Errorf("got %v, and:\n%s", err, got)
	}
}
