package azure

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/files"
)

// usesAz reports whether the login is az's: the environment names no other, and az is there.
func usesAz() bool {
	_, err := exec.LookPath("az")
	return err == nil && os.Getenv("AZURE_CLIENT_SECRET")+os.Getenv("AZURE_CLIENT_CERTIFICATE_PATH")+os.Getenv("AZURE_FEDERATED_TOKEN_FILE") == ""
}

// subscription is one that az has seen.
type subscription struct {
	ID, Name, TenantID, EnvironmentName string
	IsDefault                           bool
	// User is the one who was signed in when az saw it.
	User struct {
		Name         string
		CloudShellID bool
	}
}

func profileFile() string {
	home, _ := os.UserHomeDir()
	return filepath.Join(cmp.Or(os.Getenv("AZURE_CONFIG_DIR"), filepath.Join(home, ".azure")), "azureProfile.json")
}

// readProfile returns az's subscriptions, and its default one. Without az there are none.
func readProfile() (all []subscription, current subscription) {
	var profile struct{ Subscriptions []subscription }
	text, err := files.ReadText(profileFile())
	if err != nil || json.Unmarshal(text, &profile) != nil {
		return nil, subscription{}
	}
	if i := slices.IndexFunc(profile.Subscriptions, func(s subscription) bool { return s.IsDefault }); i >= 0 {
		current = profile.Subscriptions[i]
	}
	return profile.Subscriptions, current
}

// RefusesTenant reports whether az is signed in by managed identity or in Cloud Shell.
// It then gives no token if it is told a tenant, even its own.
func RefusesTenant() bool {
	_, current := readProfile()
	return current.User.CloudShellID || current.User.Name == "systemAssignedIdentity" || current.User.Name == "userAssignedIdentity"
}

// signIn is one of az's users in one tenant. An empty part is the default subscription's.
type signIn struct{ tenant, user string }

func (s subscription) signIn() signIn { return signIn{tenant: s.TenantID, user: s.User.Name} }

func (s signIn) String() string {
	switch {
	case s.user != "":
		return "Azure tenant " + s.tenant + " as " + s.user
	case s.tenant != "":
		return "Azure tenant " + s.tenant
	default:
		return "Azure"
	}
}

// azAccount is how az is asked for a token. It takes a tenant or a subscription, never both.
type azAccount struct {
	// tenant keeps the default subscription's user, and subscription brings its own user and tenant.
	tenant, subscription string
	// owner is that subscription's user and tenant.
	owner signIn
}

// chooseAzAccount says how to ask for a token in a tenant, for work in a subscription. Either may be "".
func chooseAzAccount(tenant, subscriptionID string) azAccount {
	known, current := readProfile()
	inTenant := slices.DeleteFunc(known, func(s subscription) bool { return tenant != "" && !strings.EqualFold(s.TenantID, tenant) })
	found := slices.IndexFunc(inTenant, func(s subscription) bool { return strings.EqualFold(s.ID, subscriptionID) })
	isDefaultUsers := func(s subscription) bool { return s.User.Name == current.User.Name }
	onlyOthersAreThere := tenant != "" && len(inTenant) > 0 && !slices.ContainsFunc(inTenant, isDefaultUsers)
	if found < 0 && onlyOthersAreThere {
		found = 0
	}
	if found >= 0 {
		s := inTenant[found]
		if !isDefaultUsers(s) {
			return azAccount{subscription: s.ID, owner: s.signIn()}
		}
		tenant = s.TenantID
	}
	// A managed identity refuses any tenant, so az's own is never named.
	if strings.EqualFold(tenant, current.TenantID) {
		return azAccount{}
	}
	return azAccount{tenant: tenant}
}

// remedy says how to renew the account's login.
func (a azAccount) remedy() string {
	switch {
	case a.subscription != "":
		return "as " + a.owner.user + ", run: az login --tenant " + a.owner.tenant
	case a.tenant != "":
		return "run: az login --tenant " + a.tenant
	default:
		return "run: az login"
	}
}
