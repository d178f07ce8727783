package wiring

import "strings"

// This file says what a row of the table of providers has.

// Setting is something that a provider can be told about its connection,
// whatever that provider calls it.
type Setting int

// The settings.
const (
	Host Setting = iota
	CA
	TLSServerName
	Insecure
	ProxyURL

	Token
	ClientCertificate
	ClientKey
	Username
	Password
	Exec

	// KubeconfigPath is one file, and KubeconfigPaths is a list of them.
	KubeconfigPath
	KubeconfigPaths
	// KubeconfigContext chooses a context, and the next two replace its cluster and its user.
	KubeconfigContext
	KubeconfigCluster
	KubeconfigUser
	// LoadKubeconfig can switch off a provider's default kubeconfig.
	LoadKubeconfig
	// KubeconfigText is a whole kubeconfig, which is taken in place of any file.
	KubeconfigText
)

// Argument says where a provider takes a setting from.
type Argument struct {
	// Name is the argument or the block in the provider's code.
	Name string
	// Variable supplies the setting from the environment when the code does not.
	Variable string
}

// Spec is what is known of one provider, in some of its major versions.
type Spec struct {
	// Type is the last part of the provider's source.
	Type string
	// Before limits the row to the versions before a major one. Zero means the latest.
	Before int
	// Publishers are those whose provider the row describes. If there are none, it describes anyone's.
	Publishers []string

	// Modes are the arguments that choose how it connects. The first that is on counts.
	Modes []Mode
	// DefaultRoute is how it connects if none of them is on.
	DefaultRoute Route

	// Nested names the part of the block that has the settings, if they are not at its top.
	Nested string
	// NestedIsObject is set if that part is written as an object, and not as a block.
	NestedIsObject bool
	// VariablesNeedNested is set if the settings' variables count only when the block has that part.
	VariablesNeedNested bool
	// Arguments has no entry for a setting that the provider lacks.
	Arguments map[Setting]Argument

	// KubeconfigVariables each name one file, and are tried in order if the code names none.
	KubeconfigVariables []string
	// KubeconfigListVariable is tried after those, and names a list of files.
	KubeconfigListVariable string
	// DefaultKubeconfig is read if nothing names a file. A provider that has a
	// default takes no list of files. One that has none falls back to [Fallback].
	DefaultKubeconfig string
	// FindsKubeconfigAsKubectl is set if it merges the files of KUBECONFIG, or else reads
	// the default, and passes over those that are missing. Its block cannot change that.
	FindsKubeconfigAsKubectl bool
	// SortsKubeconfigPaths is set if the block's list of files is a set, whose order is lost.
	SortsKubeconfigPaths bool

	// OfflineTypes are its resources and data sources that need no cluster.
	OfflineTypes []string
	// MayBeLeftEmpty is set if a block with no settings is how those types are used.
	MayBeLeftEmpty bool
	// ManagesOtherClusters is set if it is usual for modules to register their own clusters through it.
	ManagesOtherClusters bool
	// Companion is the provider that a module is usually passed together with this one.
	Companion string
	// NoHostError is what Terraform prints when the provider has no host.
	NoHostError string
	// NoSettingsError, if it is set, is printed when nothing configures the provider, which then does not dial [Fallback].
	NoSettingsError string
	// ContextNeedsKubeconfig is set if naming a context fails when no file is read.
	ContextNeedsKubeconfig bool
	// ExecSkipsKubeconfigIn is the source of the fork that reads no kubeconfig if its block has an exec.
	ExecSkipsKubeconfigIn string
	// AcceptsV1alpha1 is set if a login command may still speak that version.
	AcceptsV1alpha1 bool
}

// Fallback is where a provider goes that has no host.
const Fallback = "http://localhost"

// Name returns what the provider's code calls a setting.
func (s Spec) Name(setting Setting) string { return s.Arguments[setting].Name }

// fallback returns where the provider goes when nothing configures it, or "" if it fails in another way.
func (s Spec) fallback() string {
	if s.NoSettingsError != "" {
		return ""
	}
	return Fallback
}

// Has reports whether the provider has a setting at all.
func (s Spec) Has(setting Setting) bool { return s.Name(setting) != "" }

// HasDefaultKubeconfig reports whether the provider reads a kubeconfig unless it is told not to.
func (s Spec) HasDefaultKubeconfig() bool { return s.DefaultKubeconfig != "" }

// Speaks reports whether the provider accepts a login command of an API version.
func (s Spec) Speaks(apiVersion string) bool {
	version, isOfLogins := strings.CutPrefix(apiVersion, "client.authentication.k8s.io/")
	return isOfLogins && (version == "v1" || version == "v1beta1" || version == "v1alpha1" && s.AcceptsV1alpha1)
}
