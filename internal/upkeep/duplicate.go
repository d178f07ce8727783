package upkeep

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/same"
	"github.com/tfctx/kubectl-tfctx/internal/wrapper"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// isDuplicate reports whether a vendor's context does nothing that a synced one at the
// same server does not. Any difference that might matter makes it a context in its own right.
func isDuplicate(c, synced *contexts.Context) bool {
	// A context that borrows our cluster entry is the user's own alias.
	_, entryStatus := mark.Read(c.Cluster.Extensions)
	isVendors := !c.IsOurs() && entryStatus == mark.Unmarked && c.Identity.Platform != ""
	isSound := synced.IsOurs() && !synced.IsStale() && !synced.HasStrayEntry()
	if !isVendors || !isSound || c.User == nil || synced.User == nil {
		return false
	}
	hasSameNamespace := cmp.Or(c.Entry.Namespace, "default") == cmp.Or(synced.Entry.Namespace, "default")
	return hasSameNamespace && hasSameRoute(c, synced) && reflect.DeepEqual(loginOf(c.User), loginOf(synced.User))
}

func hasSameRoute(a, b *contexts.Context) bool {
	// GKE's DNS endpoint has no CA of its own.
	bothLackCA := len(a.CA())+len(b.CA()) == 0
	if !bothLackCA && same.CA(a.CA(), b.CA()) != same.Yes {
		return false
	}
	return same.Cluster(a.Facts(), b.Facts()) == same.Yes &&
		a.Cluster.ProxyURL == b.Cluster.ProxyURL &&
		a.Cluster.TLSServerName == b.Cluster.TLSServerName &&
		a.Cluster.InsecureSkipTLSVerify == b.Cluster.InsecureSkipTLSVerify
}

// login is all that decides who a user entry logs in as, however the command is spelled.
type login struct {
	options platform.Options
	wrapper []string
	// extras are the arguments and variables of a vendor's command whose meaning is not known.
	extras []string
	// rest is the entry without that command.
	rest *api.AuthInfo
}

func loginOf(user *api.AuthInfo) login {
	l := login{rest: user.DeepCopy()}
	l.rest.LocationOfOrigin = ""
	l.rest.Extensions = nil
	recognised, isVendors := platform.Recognise(user.Exec)
	if !isVendors {
		return l
	}
	l.rest.Exec = nil
	l.options = recognised.Options
	l.options.Builtin = false
	l.wrapper = recognised.Wrapper
	l.extras = extrasOf(wrapper.Unwrap(user.Exec, recognised.Wrapper))
	return l
}

// extrasOf leaves out what only says which cluster is meant, and what [platform.Options] has.
func extrasOf(exec *api.ExecConfig) []string {
	knownWords := []string{"get-token", "token", "eks", "aks", "gke"}
	knownFlags := []string{
		"--region", "--cluster-name", "--cluster-id", "-i", "--output", "--profile", "--role-arn", "--role", "-r",
		"--login", "-l", "--server-id", "--tenant-id", "-t", "--environment",
		"--account", "--impersonate_service_account", "--impersonate-service-account",
	}
	knownVariables := []string{"AWS_PROFILE", "AWS_DEFAULT_PROFILE", "AWS_REGION", "AWS_DEFAULT_REGION", "AWS_STS_REGIONAL_ENDPOINTS", "AAD_LOGIN_METHOD"}

	var extras []string
	for i := 0; i < len(exec.Args); i++ {
		flag, _, hasValue := strings.Cut(exec.Args[i], "=")
		isKnownFlag := slices.Contains(knownFlags, flag)
		if isKnownFlag && !hasValue {
			i++ // The next argument is the flag's value.
		} else if !isKnownFlag && !slices.Contains(knownWords, flag) {
			extras = append(extras, exec.Args[i])
		}
	}
	for _, variable := range exec.Env {
		if !slices.Contains(knownVariables, variable.Name) {
			extras = append(extras, variable.Name+"="+variable.Value)
		}
	}
	return extras
}
