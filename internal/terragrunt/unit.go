package terragrunt

import (
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

// Unit is one directory that Terragrunt runs Terraform for. It is not for concurrent use.
type Unit struct {
	Dir string

	loader    *Loader
	evaluator *tfeval.Evaluator
	checkout  checkout
	outputsOf func(dir string) tfeval.Value
	// generator is nil unless a stack generates the unit.
	generator *generator

	config *config
	// read has the files that read_terragrunt_config has been given.
	read   map[reading]*config
	faults []error
	// blindSpot says why a file that is included could not be read, if one could not.
	blindSpot tfeval.Gap
}

func (u *Unit) addFault(err error) {
	if err != nil && !slices.Contains(u.faults, err) {
		u.faults = append(u.faults, err)
	}
}

// Faults returns what Terragrunt would refuse in the unit, in its includes, and in
// the files that have been read for it so far. Each is a [tfconfig.SyntaxError].
func (u *Unit) Faults() []error {
	u.config.loadIncludes()
	return u.faults
}

// BlindSpot says why a whole included file is not known. Nothing that the unit leaves to such a file is known either.
func (u *Unit) BlindSpot() (tfeval.Gap, bool) {
	u.config.loadIncludes()
	if u.generator != nil && u.generator.template == "" && !tfconfig.IsUnit(u.Dir) {
		return tfeval.Gap{Reference: "the template of this unit", Reason: "is not in the repository"}, true
	}
	return u.blindSpot, u.blindSpot.Reason != ""
}

// OwnDir returns the directory that has the unit's own files. For one that a stack generates, that is its template.
func (u *Unit) OwnDir() string { return filepath.Dir(u.config.file.path) }

// Path returns that of the unit's own file.
func (u *Unit) Path() string { return u.config.file.path }

// Includes returns the paths of the files that the unit includes.
func (u *Unit) Includes() []string {
	var paths []string
	for _, included := range u.config.loadIncludes() {
		paths = append(paths, included.file.path)
	}
	return paths
}

// IsTemplate reports whether the unit can only be run as a copy that a stack has generated.
func (u *Unit) IsTemplate() bool {
	return u.config.file.usesValues && u.generator == nil && !u.loader.exists(filepath.Join(u.Dir, valuesFile))
}

// Inputs returns the object that sets the root's variables.
func (u *Unit) Inputs() tfeval.Value {
	if gap, isBlind := u.BlindSpot(); isBlind {
		return tfeval.Merge(tfeval.Unknown(gap.Reference, gap.Reason), u.config.argument(u.config.file.Block, "inputs"))
	}
	return u.config.inputs()
}

// RemoteState is a unit's remote_state.
type RemoteState struct {
	Backend, Config tfeval.Value
	// IsGenerated is set if Terragrunt writes the backend block. Otherwise the config goes on top of the code's own.
	IsGenerated bool
	// MayBeSkipped is set if it does not write that block where the code already has a file of the same name.
	MayBeSkipped bool
	At           hcl.Range
}

// RemoteState returns false if the unit has none.
func (u *Unit) RemoteState() (RemoteState, bool) {
	given := u.config.strongest("remote_state")
	generate := given.Get("generate")
	state := RemoteState{
		Backend:      given.Get("backend"),
		Config:       given.Get("config"),
		IsGenerated:  !generate.IsNull(),
		MayBeSkipped: generate.Get("if_exists").Text() == Skip,
		At:           given.at,
	}
	return state, !given.IsNull()
}

// IAMRole returns the role that Terragrunt assumes before it starts Terraform, or null.
func (u *Unit) IAMRole() tfeval.Value {
	for _, name := range []string{"TG_IAM_ASSUME_ROLE", "TERRAGRUNT_IAM_ROLE"} {
		if role, _ := u.loader.LookupEnv(name); role != "" {
			return tfeval.Text(role)
		}
	}
	return u.config.strongest("iam_role").Value
}

// DownloadDir returns the folder that the unit names for its cache, or "".
func (u *Unit) DownloadDir() string { return u.config.strongest("download_dir").Text() }

// IsExcluded reports whether the unit is known to be left out of every apply. Its state stays as it is.
func (u *Unit) IsExcluded() bool {
	exclude := u.config.strongest("exclude")
	coversApply := slices.ContainsFunc(exclude.Get("actions").Items(), func(action tfeval.Value) bool {
		return slices.Contains([]string{"all", "all_except_output", "apply"}, action.Text())
	})
	return exclude.Get("if").IsTrue() && coversApply || u.config.strongest("skip").IsTrue()
}

// MayRead reports whether a path is inside the unit's repository.
func (u *Unit) MayRead(path string) bool {
	_, isAllowed := u.locate(path)
	return isAllowed
}
