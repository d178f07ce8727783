package syncer

import (
	"cmp"
	"slices"
	"sync"

	"github.com/tfctx/kubectl-tfctx/internal/cloud/aws"
	"github.com/tfctx/kubectl-tfctx/internal/cloud/azure"
	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/plan"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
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

	GCPAccount, GCPImpersonate *string
	// Names has those of [plan.LoginFlagNames] that are given.
	Names []string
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
	replace(&o.GCPAccount, f.GCPAccount)
	replace(&o.GCPImpersonate, f.GCPImpersonate)
	replace(&o.Admin, f.Admin)
	replace(&o.Endpoint, f.Endpoint)
	replace(&o.Builtin, f.Builtin)
	if f.Builtin != nil {
		o.Vendor = !*f.Builtin
	}
}

func replace[T comparable](kept, given *T) {
	if given != nil {
		*kept = *given
	}
}

// sourceAccount is the clusters of one account in one source, or in one search's directory.
type sourceAccount struct {
	place   string
	account string
}

// loginChooser says who each context logs in as.
type loginChooser struct {
	flags LoginFlags
	// namedProfiles are the AWS profiles that the user has named, and profiles all that they have.
	namedProfiles []string
	profiles      func() aws.Profiles
	// azRefusesTenant says whether this machine's az would refuse to be told a cluster's tenant.
	azRefusesTenant func() bool
	// savedLogins has the logins of earlier contexts, for the new ones that "sync --all" finds beside them.
	savedLogins map[sourceAccount]mark.Login
	// inferred has, by cluster ID, the logins that were taken from the code.
	inferred map[string]mark.Login
	// namedAccount returns the account of the first named profile, or "".
	namedAccount func() string
	// isForced lets a profile of any account replace a login.
	isForced bool
	// passedOver has the IDs of the clusters whose logins the named profile has not replaced.
	passedOver map[string]bool
}

func newLoginChooser(flags LoginFlags, namedProfiles []string, isForced bool) *loginChooser {
	return &loginChooser{
		flags:           flags,
		namedProfiles:   namedProfiles,
		profiles:        sync.OnceValue(aws.ReadProfiles),
		azRefusesTenant: sync.OnceValue(azure.RefusesTenant),
		savedLogins:     map[sourceAccount]mark.Login{},
		inferred:        map[string]mark.Login{},
		namedAccount:    sync.OnceValue(func() string { return aws.AccountOf(namedProfiles[0]) }),
		isForced:        isForced,
		passedOver:      map[string]bool{},
	}
}

func (l *loginChooser) rememberLogins(known *contexts.Set) {
	for _, c := range known.Ours() {
		if !c.IsPrimary() {
			continue
		}
		for _, claim := range c.Mark.Claims {
			l.savedLogins[sourceAccount{place: claim.Key, account: c.Identity.Account}] = c.Mark.Login
			if claim.Search.Dir != "" {
				l.savedLogins[sourceAccount{place: claim.Search.Dir, account: c.Identity.Account}] = c.Mark.Login
			}
		}
	}
}

// choose answers the plan's question about one context.
func (l *loginChooser) choose(q plan.LoginQuestion) platform.Options {
	if !q.IgnoresFlags {
		return l.chooseByFlags(q)
	}
	withoutFlags := *l
	withoutFlags.flags = LoginFlags{}
	withoutFlags.namedProfiles = nil
	return withoutFlags.chooseByFlags(q)
}

func (l *loginChooser) chooseByFlags(q plan.LoginQuestion) platform.Options {
	options := q.Options
	if l.isOnlyForReading(q) {
		l.passedOver[q.Sighting.ID()] = true
		l.flags.applyTo(&options)
		return options
	}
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
	if q.Sighting.Access.Entra {
		options.AzureOwnTenant = l.azRefusesTenant()
	}
	return options
}

// isOnlyForReading reports whether the one named profile is known to be of another
// account than a context's cluster. It was then given to read the state's bucket.
func (l *loginChooser) isOnlyForReading(q plan.LoginQuestion) bool {
	// With a role, a profile of any account may be where the login starts.
	namesRole := l.flags.AWSRoleARN != nil && *l.flags.AWSRoleARN != ""
	if q.IsNew || q.Sighting.Platform != cluster.EKS || q.Sighting.Account == "" || len(l.namedProfiles) != 1 || namesRole || l.isForced {
		return false
	}
	account := l.namedAccount()
	return l.namedProfiles[0] != q.Options.AWSProfile && account != "" && account != q.Sighting.Account
}

// keptLoginWarnings names the contexts to which the named profile has not been applied.
func (l *loginChooser) keptLoginWarnings(changes []plan.Change) []error {
	var names []string
	for _, c := range changes {
		if c.IsSynced() && l.passedOver[c.ID] {
			names = append(names, c.Context)
		}
	}
	if len(names) == 0 {
		return nil
	}
	return []error{
		problem.New("the profile %s is of another account, and has not replaced the login of %s", l.namedProfiles[0], problem.All(names)).
			Try("to log in with it all the same, add --aws-role-arn or --force"),
	}
}

// defaultLogin returns the login that made a cluster or, failing that, the one
// that an earlier context of the same account has, from the same source or search.
func (l *loginChooser) defaultLogin(q plan.LoginQuestion) mark.Login {
	s := q.Sighting
	creator := q.Creator
	if l.isOfOtherAccount(creator, s.Account) {
		creator = mark.Login{}
	}
	l.inferred[s.ID()] = creator
	ofSource := l.savedLogins[sourceAccount{place: s.Source.Key, account: s.Account}]
	ofSearch := l.savedLogins[sourceAccount{place: q.SearchDir, account: s.Account}]
	return cmp.Or(creator, ofSource, ofSearch)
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
