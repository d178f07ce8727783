package cli

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/plan"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// warnings lists what may keep the synced contexts from working, or from being
// safe. Each is given once, however many contexts it concerns.
func warnings(r report) []error {
	found := sourceWarnings(r.sources)
	var expired, expiredCA []string
	programs, hints, secrets := map[string][]string{}, map[string]string{}, map[string][]string{}
	for _, c := range r.changes {
		if c.Hint != nil {
			found = append(found, c.Hint)
		}
	}
	for _, c := range r.synced(nil) {
		entry := r.config.Contexts[c.Context]
		switch user := r.config.AuthInfos[entry.AuthInfo]; {
		case user == nil:
		case user.Exec != nil:
			programs[user.Exec.Command], hints[user.Exec.Command] = append(programs[user.Exec.Command], c.Context), user.Exec.InstallHint
		default:
			file := cmp.Or(user.LocationOfOrigin, r.target)
			secrets[file] = append(secrets[file], c.Context)
		}
		if isPast(c.Expires) {
			expired = append(expired, c.Context)
		}
		if server := r.config.Clusters[entry.Cluster]; server != nil && isPast(platform.Expiry(server.CertificateAuthorityData)) {
			expiredCA = append(expiredCA, c.Context)
		}
	}

	for _, program := range slices.Sorted(maps.Keys(programs)) {
		if _, err := exec.LookPath(program); err != nil {
			found = append(found, problem.New("%s is not on PATH, and is needed to log in to %s", program, problem.All(programs[program])).Try(hints[program]))
		}
	}
	const refresh = "run: terraform apply -refresh-only, and sync again"
	if len(expired) > 0 {
		found = append(found, problem.New("the credentials in state have expired for %s", problem.All(expired)).Try(refresh))
	}
	if len(expiredCA) > 0 {
		found = append(found, problem.New("the CA in state has expired for %s", problem.All(expiredCA)).
			Try("rotate the cluster's certificates if that is still to do, then "+refresh))
	}
	for _, file := range slices.Sorted(maps.Keys(secrets)) {
		if info, err := os.Stat(file); err == nil && info.Mode().Perm()&0o044 != 0 && runtime.GOOS != "windows" {
			found = append(found, problem.New("others can read %s, which holds the credentials of %s", file, problem.All(secrets[file])).
				Run("chmod 600 %s", plain.Shell(file)))
		}
	}
	if addresses := r.synced(func(c plan.Change) bool { return c.Unverified }); len(addresses) > 0 {
		found = append(found, addressWarning(addresses))
	}
	if twins := r.synced(func(c plan.Change) bool { return c.UnmanagedDuplicate != "" }); len(twins) > 0 {
		found = append(found, twinWarning(twins, r.dryRun))
	}
	if misnamed := r.synced(func(c plan.Change) bool { return c.WantedName != "" }); len(misnamed) > 0 {
		found = append(found, problem.New("--name is for new contexts, and has not renamed %s", problem.All(contextsOf(misnamed))).
			Run("kubectl config rename-context %s %s", plain.Shell(misnamed[0].Context), plain.Shell(misnamed[0].WantedName)))
	}
	return found
}

// synced returns the changes of the contexts that this run has brought in line
// with a source: all of them, or those that pass a test.
func (r report) synced(test func(plan.Change) bool) (changes []plan.Change) {
	for _, c := range r.changes {
		if c.IsSynced() && (test == nil || test(c)) {
			changes = append(changes, c)
		}
	}
	return changes
}

func sourceWarnings(sources []source.Source) (found []error) {
	for _, s := range sources {
		if s.Warning != nil && s.Err == nil {
			found = append(found, fmt.Errorf("%s: %w", s.Name, s.Warning))
		}
	}
	return found
}

func isPast(t time.Time) bool { return !t.IsZero() && t.Before(time.Now()) }

func addressWarning(changes []plan.Change) error {
	return problem.New("your Google login will be sent to the address shown for %s, which cannot be checked offline", problem.All(contextsOf(changes))).
		Try("if the state is not your own, let the cloud confirm it: sync with --refresh")
}

func twinWarning(changes []plan.Change, dryRun bool) error {
	var twins []string
	for _, c := range changes {
		twins = append(twins, c.UnmanagedDuplicate)
	}
	remedy := "to keep the old name in place of the new, sync with --adopt"
	if slices.ContainsFunc(changes, func(c plan.Change) bool { return c.Action != plan.Added }) {
		remedy = "--adopt is for clusters with no context of ours; to keep the other name, forget ours, and sync with --adopt"
	} else if !dryRun {
		remedy = "to keep the old name in place of the new, undo, and sync with --adopt"
	}
	return problem.New("%s: the same server is in the kubeconfig already, as %s", problem.All(contextsOf(changes)), problem.All(twins)).Try(remedy)
}

func contextsOf(changes []plan.Change) []string {
	names := make([]string, len(changes))
	for i, c := range changes {
		names[i] = c.Context
	}
	return names
}
