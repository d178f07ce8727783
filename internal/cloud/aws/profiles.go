package aws

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/config"
	"gopkg.in/ini.v1"

	"github.com/tfctx/kubectl-tfctx/internal/glob"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

func configFile() string {
	return cmp.Or(os.Getenv("AWS_CONFIG_FILE"), config.DefaultSharedConfigFilename())
}

func credentialsFile() string {
	return cmp.Or(os.Getenv("AWS_SHARED_CREDENTIALS_FILE"), config.DefaultSharedCredentialsFilename())
}

// Profiles maps each of the user's profiles to the account that it names, or "".
// The SDK can read a profile but not list them.
type Profiles map[string]string

// ReadProfiles reads the two files. One that cannot be read has no profiles.
func ReadProfiles() Profiles {
	profiles := Profiles{}
	for _, path := range []string{credentialsFile(), configFile()} {
		file, err := ini.LoadSources(ini.LoadOptions{AllowNestedValues: true, SkipUnrecognizableLines: true}, path)
		if err != nil {
			continue
		}
		for _, section := range file.Sections() {
			name, prefixed := strings.CutPrefix(section.Name(), "profile ")
			if name == ini.DefaultSection || path == configFile() && !prefixed && name != "default" {
				continue
			}
			keys := section.KeysHash()
			role, _ := arn.Parse(keys["role_arn"])
			name = strings.Trim(name, ` "`)
			profiles[name] = cmp.Or(role.AccountID, keys["sso_account_id"], keys["aws_account_id"], profiles[name])
		}
	}
	return profiles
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
