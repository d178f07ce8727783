package syncer

import (
	"cmp"
	"slices"
	"sync"

	"github.com/tfctx/kubectl-tfctx/internal/cloud/aws"
	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/plan"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// LoginFlags are the choices of login that the user makes anew. Each is nil
// unless it is made, and a context then keeps the one that it has.
type LoginFlags struct {
	AWSRoleARN *string
	AzureLogin *string
	Admin      *bool
	Endpoint   *platform.Endpoint
	Builtin    *bool
}

// Check refuses a choice that breaks its cloud's grammar.
func (f LoginFlags) Check() error {
	var options platform.Options
	f.applyTo(&options)
	return options.Check()
}

func (f LoginFlags) applyTo(o *platform.Options) {
	replace(&o.AWSRoleARN, f.AWSRoleARN)
	replace(&o.AzureLogin, f.AzureLogin)
	replace(&o.Admin, f.Admin)
	replace(&o.Endpoint, f.Endpoint)
	replace(&o.Builtin, f.Builtin)
}

func replace[T comparable](kept, given *T) {
	if given != nil {
		*kept = *given
	}
}

// sourceAccount is the clusters of one account in one source.
type sourceAccount struct {
	sourceKey string
	account   string
}

// loginChooser says who each context logs in as.
type loginChooser struct {
	flags LoginFlags
	// namedProfiles are the AWS profiles that the user has named, and profiles all that they have.
	namedProfiles []string
	profiles      func() aws.Profiles
	// savedLogins has the logins of earlier contexts, for the new ones that "sync --all" finds beside them.
	savedLogins map[sourceAccount]mark.Login
	// inferred has, by cluster ID, the logins that were taken from the code.
	inferred map[string]mark.Login
}

func newLoginChooser(flags LoginFlags, namedProfiles []string) *loginChooser {
	return &loginChooser{
		flags:         flags,
		namedProfiles: namedProfiles,
		profiles:      sync.OnceValue(aws.ReadProfiles),
		savedLogins:   map[sourceAccount]mark.Login{},
		inferred:      map[string]mark.Login{},
	}
}

func (l *loginChooser) rememberLogins(known *contexts.Set) {
	for _, c := range known.Ours() {
		if !c.IsPrimary() {
			continue
		}
		for _, claim := range c.Mark.Claims {
			l.savedLogins[sourceAccount{sourceKey: claim.Key, account: c.Identity.Account}] = c.Mark.Login
		}
	}
}

// choose answers the plan's question about one context.
func (l *loginChooser) choose(q plan.LoginQuestion) platform.Options {
	options := q.Options
	mayGuessProfile := q.IsNew
	// A profile and a role together say who the user is, so they are taken over only as a pair.
	isUndecided := options.AWSProfile == "" && options.AWSRoleARN == "" && len(l.namedProfiles) == 0 && l.flags.AWSRoleARN == nil
	if q.IsNew && isUndecided {
		login := l.defaultLogin(q)
		options.AWSProfile = login.AWSProfile
		options.AWSRoleARN = login.AWSRoleARN
		mayGuessProfile = login.AWSRoleARN == ""
	}
	l.flags.applyTo(&options)
	if q.Sighting.Platform == cluster.EKS {
		options.AWSProfile = l.awsProfile(q.Sighting, options.AWSProfile, mayGuessProfile)
	}
	return options
}

// defaultLogin returns the login that made a cluster or, failing that, the one
// that an earlier context of the same source and account has.
func (l *loginChooser) defaultLogin(q plan.LoginQuestion) mark.Login {
	s := q.Sighting
	creator := q.Creator
	if l.isOfOtherAccount(creator, s.Account) {
		creator = mark.Login{}
	}
	l.inferred[s.ID()] = creator
	return cmp.Or(creator, l.savedLogins[sourceAccount{sourceKey: s.Source.Key, account: s.Account}])
}

// isOfOtherAccount reports whether a login ends at a profile that names another account.
func (l *loginChooser) isOfOtherAccount(login mark.Login, account string) bool {
	if login.AWSProfile == "" || login.AWSRoleARN != "" {
		return false
	}
	named := l.profiles()[login.AWSProfile]
	return named != "" && named != account
}

// awsProfile returns the profile for an EKS cluster, given the one that it has so far.
func (l *loginChooser) awsProfile(s cluster.Sighting, current string, mayGuess bool) string {
	switch {
	case slices.Contains(l.namedProfiles, current):
		return current
	case len(l.namedProfiles) == 0 && (current != "" || !mayGuess):
		return current
	case len(l.namedProfiles) == 1:
		return l.namedProfiles[0]
	case s.Rank == cluster.Cloud:
		return s.Access.AWSProfile
	default:
		return cmp.Or(l.profiles().For(s.Account, l.namedProfiles), current)
	}
}
