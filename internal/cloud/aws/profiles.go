package aws

import (
	"cmp"
	"maps"
	"os"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/tfctx/kubectl-tfctx/internal/glob"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// Profiles maps each of the user's profiles to the account that it logs in to, or "".
// The SDK can read a profile but not list them.
type Profiles map[string]string

// ReadProfiles reads the two files. One that cannot be read has no profiles.
func ReadProfiles() Profiles {
	all := readSettings()
	profiles := Profiles{}
	for name, settings := range all {
		profiles[name] = ""
		if !lacksSourceCredentials(name, all) {
			profiles[name] = settings.account()
		}
	}
	return profiles
}

// AccountOf returns the account that a profile names, or "", whether or not the profile can log in.
func AccountOf(profile string) string { return readSettings()[profile].account() }

// profileSettings are a profile's keys from both files.
type profileSettings map[string]string

// readSettings returns each profile's, by its name. The credentials file has the last word.
func readSettings() map[string]profileSettings {
	all := map[string]profileSettings{}
	for _, s := range readSections(configFile()) {
		if name := s.profileName(); name != "" {
			all[name] = s.keys
		}
	}
	for _, s := range readSections(credentialsFile()) {
		if all[s.header] == nil {
			all[s.header] = profileSettings{}
		}
		maps.Copy(all[s.header], s.keys)
	}
	return all
}

func (s profileSettings) account() string {
	// What is no ARN names no account.
	role, _ := arn.Parse(s["role_arn"])
	session, _ := arn.Parse(s["login_session"])
	return cmp.Or(role.AccountID, s["sso_account_id"], s["granted_sso_account_id"], session.AccountID, s["aws_account_id"])
}

func (s profileSettings) hasCredentials() bool {
	keys := []string{
		"aws_access_key_id", "credential_process", "credential_source", "login_session", "sso_session", "sso_start_url", "web_identity_token_file",
	}
	return slices.ContainsFunc(keys, func(key string) bool { return s[key] != "" })
}

// lacksSourceCredentials reports whether a role's chain of source profiles ends at
// one that has no credentials, as it does when a keyring holds them.
func lacksSourceCredentials(name string, all map[string]profileSettings) bool {
	// The bound ends a loop of profiles that name each other.
	for range len(all) {
		name = all[name]["source_profile"]
		source, exists := all[name]
		if !exists || source.hasCredentials() {
			return false
		}
		if source["source_profile"] == "" {
			return true
		}
	}
	return true
}

// Expand replaces globs by the profiles that they match. A plain name need not
// exist here: the kubeconfig may be for another machine.
func (p Profiles) Expand(patterns []string) ([]string, error) {
	var names []string
	for _, pattern := range patterns {
		matches := []string{pattern}
		if _, exact := p[pattern]; !exact && glob.IsPattern(pattern) {
			matches = slices.DeleteFunc(slices.Sorted(maps.Keys(p)), func(name string) bool { return !glob.Match(pattern, name) })
		}
		if len(matches) == 0 {
			return nil, problem.New("no AWS profile matches %q", pattern).Run("aws configure list-profiles")
		}
		names = append(names, slices.DeleteFunc(matches, func(name string) bool { return slices.Contains(names, name) })...)
	}
	return names, nil
}

// For returns the profile that names an account, if exactly one does. With
// among, only those count.
func (p Profiles) For(account string, among []string) string {
	// Inside aws-vault the environment has the login, and any profile would override it.
	if len(among) == 0 && os.Getenv("AWS_VAULT") != "" {
		return ""
	}
	var found []string
	for name, named := range p {
		if account != "" && named == account && (len(among) == 0 || slices.Contains(among, name)) {
			found = append(found, name)
		}
	}
	if len(found) != 1 {
		return ""
	}
	return found[0]
}
