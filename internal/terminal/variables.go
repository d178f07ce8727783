package terminal

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Terraform's providers read these. The kubectl provider takes KUBECONFIG for one
// path, and so is given the real file in a variable that it tries first.
const (
	terraformPath    = "KUBE_CONFIG_PATH"
	terraformPaths   = "KUBE_CONFIG_PATHS"
	terraformContext = "KUBE_CTX"
	kubectlPath      = "KUBE_CONFIG"
)

func joined(paths []string) *string { return new(strings.Join(paths, string(filepath.ListSeparator))) }

// TerraformContext returns the context to which env has pinned Terraform in this terminal, or "".
func (o Overlay) TerraformContext() string {
	if o.Path == "" || !slices.Contains(filepath.SplitList(os.Getenv(terraformPaths)), o.Path) {
		return ""
	}
	return os.Getenv(terraformContext)
}

// Variables returns those that put the overlay before the real files. With a context, Terraform is
// pinned to that by its name, since a provider with a config_path reads no overlay.
func (o Overlay) Variables(origin []string, contextOfTerraform string) map[string]*string {
	all := joined(append([]string{o.Path}, origin...))
	variables := map[string]*string{"KUBECONFIG": all}
	if contextOfTerraform != "" {
		variables[terraformPaths] = all
		variables[terraformPath] = nil
		variables[terraformContext] = &contextOfTerraform
		variables[kubectlPath] = &origin[0]
	}
	return variables
}

// FormerVariables returns what a new overlay has to put back when it ends. It follows one that may have no path.
func FormerVariables(follows Overlay, origin []string, pinsTerraform bool) map[string]*string {
	names := []string{"KUBECONFIG"}
	if pinsTerraform {
		names = append(names, terraformPath, terraformPaths, terraformContext, kubectlPath)
	}
	former := map[string]*string{}
	for _, name := range names {
		former[name] = nil
		if value, isSet := os.LookupEnv(name); isSet {
			former[name] = &value
		}
	}
	if follows.Path != "" {
		maps.Copy(former, follows.EndingVariables(origin))
	}
	return former
}

// EndingVariables returns those that take the overlay out again. Files that have been added to KUBECONFIG since stay.
func (o Overlay) EndingVariables(origin []string) map[string]*string {
	variables := map[string]*string{"KUBECONFIG": joined(origin)}
	record, _ := o.Record()
	if value, isRecorded := record.Former["KUBECONFIG"]; isRecorded && slices.Equal(record.Origin, origin) {
		variables["KUBECONFIG"] = value
	}
	if o.TerraformContext() != "" {
		for _, name := range []string{terraformPath, terraformPaths, terraformContext, kubectlPath} {
			variables[name] = record.Former[name]
		}
	}
	return variables
}
