//go:build unix

package kubeconfig

import (
	"context"
	"errors"
	"os"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/client-go/tools/clientcmd/api"
)

// These tests run on synctest's clock, so a minute's wait takes no time.

func plantLock(t *testing.T, s *Store, holder string, age time.Duration) (notices *[]string) {
	t.Helper()
	path := s.Paths[0] + ".lock"
	if err := errors.Join(os.WriteFile(path, []byte(holder), 0o600), os.Chtimes(path, time.Time{}, time.Now().Add(-age))); err != nil {
		t.Fatal(err)
	}
	notices = new([]string)
	s.Notify = func(message string) { *notices = append(*notices, message) }
	return notices
}

func TestLeftLocks(t *testing.T) {
	for name, c := range map[string]struct {
		holder    string
		age, wait time.Duration
		notice    string
	}{
		"ours, dead":           {holderLine(), 0, 0, ""},
		"kubectl's":            {"", 20 * time.Second, 40 * time.Second, "a lock left behind 1m0s ago"},
		"from the future":      {"", -time.Hour, time.Minute, "a lock left behind"},
		"ours on another host": {holderPrefix + "1 on elsewhere.example\n", 0, time.Minute, "held by kubectl-tfctx, process 1 on elsewhere.example"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := scratchStore(t, "")
				notices, start := plantLock(t, &s, c.holder, c.age), time.Now()
				update(t, s, addUser)
				said := strings.Join(*notices, "\n")
				if waited := time.Since(start).Round(time.Second); waited != c.wait || !strings.Contains(said, c.notice) || c.notice == "" && said != "" {
					t.Errorf("waited %s, want %s; said: %s", waited, c.wait, said)
				}
			})
		})
	}
}

func TestKubectlsChangeUnderItsLockIsKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := scratchStore(t, "")
		plantLock(t, &s, "", 0)
		time.AfterFunc(time.Second, func() {
			if err := errors.Join(os.WriteFile(s.Paths[0], []byte("users:\n- name: theirs\n"), 0o600), os.Remove(s.Paths[0]+".lock")); err != nil {
				t.Error(err)
			}
		})
		update(t, s, addUser)
		if got := stored(t, s); !strings.HasPrefix(got, "users:\n- name: theirs\n- name: new\n") {
			t.Errorf("got:\n%s", got)
		}
	})
}

func TestLivingHolderIsNeverBroken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := scratchStore(t, "")
		path := s.Paths[0] + ".lock"
		held, err := createHeld(path)
		if err != nil {
			t.Fatal(err)
		}
		defer unlock(held, path)
		edit := func(c *api.Config) error { addUser(c); return nil }
		if _, err = s.Update(t.Context(), "", edit); err == nil || !strings.Contains(err.Error(), "still held by kubectl-tfctx, process") {
			t.Errorf("got %v", err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err = s.Update(ctx, "", edit); !errors.Is(err, context.DeadlineExceeded) || stored(t, s) != "" {
			t.Errorf("got %v, and %q", err, stored(t, s))
		}
	})
}

func TestModeAndOwnerSurvive(t *testing.T) {
	s := scratchStore(t, "")
	// Only root can give a file away; anyone else can choose among their groups.
	uid, gid := 12345, 54321
	if os.Geteuid() != 0 {
		groups, _ := os.Getgroups()
		uid, gid = os.Geteuid(), append([]int{os.Getegid()}, groups...)[len(groups)]
	}
	if err := errors.Join(os.Chown(s.Paths[0], uid, gid), os.Chmod(s.Paths[0], 0o660)); err != nil {
		t.Fatal(err)
	}
	update(t, s, addUser)
	var stat syscall.Stat_t
	if err := syscall.Stat(s.Paths[0], &stat); err != nil || int(stat.Uid) != uid || int(stat.Gid) != gid || stat.Mode&0o777 != 0o660 {
		t.Errorf("%v: owner %d:%d, mode %o", err, stat.Uid, stat.Gid, stat.Mode)
	}
}
