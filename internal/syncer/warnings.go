package syncer

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"time"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/plan"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// syncedContext is a context that this sync has brought in line with a source.
type syncedContext struct {
	plan.Change

	ca []byte
	// user is nil if the kubeconfig lacks the entry, and command is nil unless that user runs one.
	user    *api.AuthInfo
	command *api.ExecConfig
}

type syncedContexts []syncedContext

func (all syncedContexts) where(keep func(syncedContext) bool) syncedContexts {
	var kept syncedContexts
	for _, c := range all {
		if keep(c) {
			kept = append(kept, c)
		}
	}
	return kept
}

// String lists the contexts' names for a message.
func (all syncedContexts) String() string {
	names := make([]string, len(all))
	for i, c := range all {
		names[i] = c.Context
	}
	return problem.All(names)
}

// warningsAbout lists what may keep the synced contexts from working, or from
// being safe. Each warning is given once, however many contexts it concerns.
func warningsAbout(result Result, r Request) []error {
	var warnings []error
	for _, s := range result.Sources {
		if s.Warning != nil && s.Err == nil {
			warnings = append(warnings, fmt.Errorf("%s: %w", s.Name, s.Warning))
		}
	}
	var synced syncedContexts
	for _, change := range result.Changes {
		if change.Hint != nil {
			warnings = append(warnings, change.Hint)
		}
		if change.IsSynced() {
			synced = append(synced, withEntries(change, result.Config))
		}
	}
	return slices.Concat(
		warnings,
		missingPrograms(synced),
		expired(synced),
		readableSecrets(synced, r.Store.Target()),
		unverifiedAddresses(synced),
		unmanagedDuplicates(synced, r.DryRun),
		unusedNameTemplate(synced),
		unusedLoginFlags(synced, r.Login),
	)
}

func withEntries(change plan.Change, config *api.Config) syncedContext {
	entry := config.Contexts[change.Context]
	c := syncedContext{Change: change, user: config.AuthInfos[entry.AuthInfo]}
	if clusterEntry := config.Clusters[entry.Cluster]; clusterEntry != nil {
		c.ca = clusterEntry.CertificateAuthorityData
	}
	if c.user != nil {
		c.command = c.user.Exec
	}
	return c
}

func missingPrograms(synced syncedContexts) []error {
	byProgram := map[string]syncedContexts{}
	for _, c := range synced {
		if c.command != nil {
			byProgram[c.command.Command] = append(byProgram[c.command.Command], c)
		}
	}
	var warnings []error
	for _, program := range slices.Sorted(maps.Keys(byProgram)) {
		users := byProgram[program]
		if _, err := exec.LookPath(program); err != nil {
			hint := users[len(users)-1].command.InstallHint
			warnings = append(warnings, problem.New("%s is not on PATH, and is needed to log in to %s", program, users).Try(hint))
		}
	}
	return warnings
}

func expired(synced syncedContexts) []error {
	const refresh = "run: terraform apply -refresh-only, and sync again"
	isPast := func(t time.Time) bool { return !t.IsZero() && t.Before(time.Now()) }
	var warnings []error
	credentials := synced.where(func(c syncedContext) bool { return isPast(c.Expires) })
	if len(credentials) > 0 {
		warnings = append(warnings, problem.New("the credentials in state have expired for %s", credentials).Try(refresh))
	}
	authorities := synced.where(func(c syncedContext) bool { return isPast(platform.Expiry(c.ca)) })
	if len(authorities) > 0 {
		warnings = append(warnings, problem.New("the CA in state has expired for %s", authorities).
			Try("rotate the cluster's certificates if that is still to do, then "+refresh))
	}
	return warnings
}

// readableSecrets warns of each file that holds inline credentials, and that others can read.
// An entry that was just added has no file yet, and is in the one that takes new entries.
func readableSecrets(synced syncedContexts, fileForNewEntries string) []error {
	byFile := map[string]syncedContexts{}
	for _, c := range synced {
		if c.user != nil && c.command == nil {
			file := cmp.Or(c.user.LocationOfOrigin, fileForNewEntries)
			byFile[file] = append(byFile[file], c)
		}
	}
	var warnings []error
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		info, err := os.Stat(file)
		if err == nil && info.Mode().Perm()&0o044 != 0 && runtime.GOOS != "windows" {
			warnings = append(warnings, problem.New("others can read %s, which holds the credentials of %s", file, byFile[file]).
				Run("chmod 600 %s", plain.Shell(file)))
		}
	}
	return warnings
}

func unverifiedAddresses(synced syncedContexts) []error {
	unverified := synced.where(func(c syncedContext) bool { return c.Unverified })
	if len(unverified) == 0 {
		return nil
	}
	return []error{
		problem.New("your Google login will be sent to the address shown for %s, which cannot be checked offline", unverified).
			Try("if the state is not your own, let the cloud confirm it: sync with --refresh"),
	}
}

func unmanagedDuplicates(synced syncedContexts, dryRun bool) []error {
	duplicated := synced.where(func(c syncedContext) bool { return c.UnmanagedDuplicate != "" })
	if len(duplicated) == 0 {
		return nil
	}
	var others []string
	for _, c := range duplicated {
		others = append(others, c.UnmanagedDuplicate)
	}
	remedy := "to keep the old name in place of the new, undo, and sync with --adopt"
	if slices.ContainsFunc(duplicated, func(c syncedContext) bool { return c.Action != plan.Added }) {
		remedy = "--adopt is for clusters with no context of ours; to keep the other name, forget ours, and sync with --adopt"
	} else if dryRun {
		remedy = "to keep the old name in place of the new, sync with --adopt"
	}
	return []error{problem.New("%s: the same server is in the kubeconfig already, as %s", duplicated, problem.All(others)).Try(remedy)}
}

func unusedNameTemplate(synced syncedContexts) []error {
	misnamed := synced.where(func(c syncedContext) bool { return c.WantedName != "" })
	if len(misnamed) == 0 {
		return nil
	}
	return []error{
		problem.New("--name is for new contexts, and has not renamed %s", misnamed).
			Run("kubectl config rename-context %s %s", plain.Shell(misnamed[0].Context), plain.Shell(misnamed[0].WantedName)),
	}
}

// unusedLoginFlags warns of each login flag that applies to none of the synced
// contexts, so that nobody believes to have changed who logs in.
func unusedLoginFlags(synced syncedContexts, given LoginFlags) []error {
	flags := []struct {
		name    string
		isGiven bool
		// platform is empty for a flag that is for every cloud.
		platform     cluster.Platform
		needsCommand bool
		purpose      string
	}{
		{name: "aws-role-arn", isGiven: given.AWSRoleARN != nil, platform: cluster.EKS, needsCommand: true, purpose: "EKS clusters"},
		{name: "azure-login", isGiven: given.AzureLogin != nil, platform: cluster.AKS, needsCommand: true, purpose: "AKS clusters that log in through Entra ID"},
		{name: "admin", isGiven: given.Admin != nil, platform: cluster.AKS, purpose: "AKS clusters"},
		{name: "endpoint", isGiven: given.Endpoint != nil, platform: cluster.GKE, purpose: "GKE clusters"},
		{name: "gcp-account", isGiven: given.GCPAccount != nil, platform: cluster.GKE, purpose: "GKE clusters"},
		{name: "gcp-impersonate", isGiven: given.GCPImpersonate != nil, platform: cluster.GKE, purpose: "GKE clusters"},
		{name: "auth", isGiven: given.Builtin != nil, needsCommand: true, purpose: "clusters that log in through their cloud"},
	}
	var warnings []error
	for _, flag := range flags {
		applies := func(c syncedContext) bool {
			fitsPlatform := flag.platform == "" || flag.platform == c.Platform
			return fitsPlatform && (!flag.needsCommand || c.command != nil)
		}
		if flag.isGiven && len(synced) > 0 && !slices.ContainsFunc(synced, applies) {
			warnings = append(warnings, problem.New("--%s has no effect on %s", flag.name, synced).Try("it is for "+flag.purpose))
		}
	}
	return warnings
}
