package private

import (
	"os"
	"slices"
	"strings"
)

// The variables from which Terraform's kubernetes and helm providers take a context.
const (
	terraformPathVar    = "KUBE_CONFIG_PATH"
	terraformPathsVar   = "KUBE_CONFIG_PATHS"
	terraformContextVar = "KUBE_CTX"
)

// PinsTerraform reports whether a program's providers are pointed at its copy.
// Inside a shell that has them pinned they are, or they would stay on the outer cluster.
func PinsTerraform(asked bool) bool {
	outer, isEnclosed := Enclosing()
	return asked || isEnclosed && os.Getenv(terraformPathVar) == outer.Path
}

// TerraformIn returns "terraform", "tofu" or "terragrunt" if a command line runs
// that program, directly or through a common wrapper. Otherwise it returns "".
func TerraformIn(argv []string) string {
	wrappers := []string{"env", "time", "timeout", "nice", "nohup", "sh", "bash", "zsh", "fish", "aws-vault"}
	words := argv[:1]
	if slices.Contains(wrappers, programName(argv[0])) {
		words = strings.Fields(strings.Join(argv, " "))
	}
	for _, word := range words {
		name := programName(word)
		if name == "terraform" || name == "tofu" || name == "terragrunt" {
			return name
		}
	}
	return ""
}

// Overriders returns the variables that are set and that beat a pinned context
// in Terraform's kubernetes and helm providers.
func Overriders() []string {
	var set []string
	for _, name := range []string{"KUBE_HOST", "KUBE_CTX_CLUSTER", "KUBE_CTX_AUTH_INFO", "KUBE_TOKEN"} {
		if os.Getenv(name) != "" {
			set = append(set, name)
		}
	}
	return set
}
