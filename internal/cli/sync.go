package cli

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/naming"
	"github.com/tfctx/kubectl-tfctx/internal/plan"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/settings"
	"github.com/tfctx/kubectl-tfctx/internal/syncer"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

type syncFlags struct {
	request syncer.Request

	// These go into the request only if they are given.
	awsRoleARN, azureLogin, endpoint, auth, namespace string
	gcpAccount, gcpImpersonate                        string
	admin                                             bool

	output string
}

func (a *app) syncCommand() *cobra.Command {
	var f syncFlags
	cmd := &cobra.Command{
		Use:   "sync [PATH...]",
		Short: "Write a context for each cluster in Terraform state or a cloud",
		Long: `Write a named context for each cluster in Terraform state, or in a cloud.

PATH is a Terraform or Terragrunt directory (by default the current one), a file,
- for standard input, or a state's URL: s3://, gs://, https:// or
tfe://HOST/ORG/WORKSPACE. A file may be a state, or what "terraform output -json"
or "terraform show -json" prints. Terraform itself is run only with --cli.

--cloud adds the clusters that the clouds' APIs list, and needs no PATH.
--refresh asks the clouds only about the clusters in the PATHs.

Only entries that tfctx wrote are changed, unless you pass --adopt, and undo takes
a sync back. A context remembers how it logs in until you give that flag again.`,
		Example: examples(
			"The clusters of this directory's selected workspace", "sync",
			"Every stack and workspace of a repository", "sync --recursive --all-workspaces ~/src/infra",
			"A fresh clone with a partial backend block; switch to its cluster", "sync --backend-config prod.hcl --use",
			"One of a directory's environments, or each", "sync --env prod", "", "sync --all-envs",
			"Every state in a bucket, with no checkout", "sync --recursive s3://acme-state/live/",
			"Log in with a profile, and put the account in the names", "sync ./prod --aws-profile prod --name '{{.Account}}-{{.Name}}'",
			"A second context for another role", "sync --variant admin --aws-role-arn arn:aws:iam::123456789012:role/admin",
			"Check the state against the cloud", "sync --refresh",
			"Every tagged EKS cluster in several accounts", "sync --cloud aws --aws-profile 'prod-*' --aws-region all --tag team=shop",
			"Refresh all that was synced before, and remove what is gone", "sync --all --prune",
		),
		ValidArgsFunction: completeFiles,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if err := f.complete(cmd.Flags(), paths); err != nil {
				return usageError{err}
			}
			return a.sync(cmd.Context(), f.request, f.output)
		},
	}
	r := &f.request
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&r.DryRun, "dry-run", false, "show the changes and write nothing")
	flags.BoolVar(&r.Use, "use", false, "switch to the cluster's context")
	a.protectedFlag(cmd)
	flags.BoolVar(&r.Prune, "prune", false, "remove every synced context whose cluster has left its source, even a source not read now")
	flags.BoolVar(&r.All, "all", false, "read every source that a context came from, and those in your settings")
	addSourceFlags(cmd, &r.Source)
	flags.BoolVar(&r.MayRunTerraform, "cli", false, "have terraform, tofu or terragrunt fetch the state, by running its state pull")
	flags.DurationVar(&r.Timeout, "timeout", 2*time.Minute, "give each remote state, and the clouds, this much `TIME`")
	flags.StringVarP(&f.namespace, "namespace", "n", "", "set the contexts' `NAMESPACE`")
	flags.BoolVar(&r.Adopt, "adopt", false, "take over a context that another tool wrote for the same server")
	flags.BoolVar(&r.Force, "force", false, "let a state change the server of a context that came from elsewhere")
	trustFlag(cmd, &r.TrustServers)
	flags.StringVar(&f.awsRoleARN, "aws-role-arn", "", "EKS: assume the role with this `ARN`")
	choiceFlag(cmd, &f.azureLogin, "azure-login", "", "AKS: kubelogin's `MODE`", platform.AzureLogins()...)
	flags.BoolVar(&f.admin, "admin", false, "AKS: use the admin credentials")
	flags.StringVar(&f.gcpAccount, "gcp-account", "", "GKE: log in as this gcloud `ACCOUNT`")
	flags.StringVar(&f.gcpImpersonate, "gcp-impersonate", "", "GKE: act as this service `ACCOUNT`")
	choiceFlag(cmd, &f.endpoint, "endpoint", "", "GKE: the `KIND` of endpoint",
		string(platform.Public), string(platform.Private), string(platform.DNS), string(platform.Gateway), settings.AutoEndpoint)
	authFlag(cmd, &f.auth)
	flags.StringVar(&r.Variant, "variant", "", "give these flags to a second context, whose name ends in -`NAME`")
	outputFlag(cmd, &f.output)
	return cmd
}

// complete checks the flags, and fills in the rest of the request from them.
func (f *syncFlags) complete(flags *pflag.FlagSet, paths []string) error {
	r := &f.request
	for _, name := range []string{"recursive", "env", "all-envs", "workspace", "all-workspaces", "backend-config", "cloud", "aws-region", "azure-subscription", "gcp-project"} {
		if r.All && (flags.Changed(name) || len(paths) > 0) {
			return problem.New("--all reads each source as it was read before, and takes no PATH and no --%s", name).Try("sync the source by itself to change how it is read")
		}
	}
	r.Source.Paths = paths
	if len(paths) == 0 && len(r.Source.Clouds) == 0 && !r.All {
		r.Source.Paths = []string{"."}
	}
	if r.Timeout <= 0 {
		return problem.New("--timeout must be more than 0").Try("such as: --timeout 30s")
	}

	// An empty namespace takes that of the contexts away.
	r.Namespace = ifGiven(flags, "namespace", f.namespace)
	if f.namespace != "" {
		if err := naming.CheckNamespace(f.namespace); err != nil {
			return err
		}
	}
	endpoint := platform.Endpoint(f.endpoint)
	if f.endpoint == settings.AutoEndpoint {
		endpoint = ""
	}
	r.Login = syncer.LoginFlags{
		AWSRoleARN: ifGiven(flags, "aws-role-arn", f.awsRoleARN),
		AzureLogin: ifGiven(flags, "azure-login", f.azureLogin),
		Admin:      ifGiven(flags, "admin", f.admin),
		Endpoint:   ifGiven(flags, "endpoint", endpoint),
		Builtin:    ifGiven(flags, "auth", f.auth == settings.BuiltinAuth),

		GCPAccount:     ifGiven(flags, "gcp-account", f.gcpAccount),
		GCPImpersonate: ifGiven(flags, "gcp-impersonate", f.gcpImpersonate),
		Names:          slices.DeleteFunc(plan.LoginFlagNames(), func(name string) bool { return !flags.Changed(name) }),
	}
	if flags.Changed("variant") {
		if err := checkVariant(r.Variant, r.Login); err != nil {
			return err
		}
	}
	if err := r.Login.Check(); err != nil {
		return err
	}
	return syncer.CheckSource(&r.Source)
}

func checkVariant(name string, login syncer.LoginFlags) error {
	if name == "" || naming.Word(name) != name {
		return problem.New("--variant takes one word, which goes after the context's name").Try("such as: --variant admin")
	}
	if len(login.Names) == 0 {
		return problem.New("--variant needs a login flag, to say how the second context differs").Try("such as --aws-role-arn, --aws-profile or --gcp-account")
	}
	return nil
}

// ifGiven returns a flag's value, or nil unless the flag is on the command line.
func ifGiven[T comparable](flags *pflag.FlagSet, name string, value T) *T {
	if !flags.Changed(name) {
		return nil
	}
	return &value
}

func (a *app) sync(ctx context.Context, r syncer.Request, format string) error {
	if slices.Contains(r.Source.Paths, "-") && isTerminal(a.In) {
		return usageError{problem.New("- reads standard input, which is a terminal").Run("terraform state pull | kubectl tfctx sync -")}
	}
	if pinned, isPinned := a.pinned(); isPinned && r.Use {
		return problem.New("--use: %w", pinnedError(pinned))
	}
	_, r.LeavesSwitch = a.overlay()
	r.Store = a.userStore()
	r.Home = home()
	r.Stdin = a.In
	r.Pool = cloud.NewPool()
	if !r.DryRun {
		if err := a.keepTunnels(); err != nil {
			return err
		}
	}

	stopProgress := a.showProgress(r.Pool)
	result, err := syncer.Sync(ctx, r)
	stopProgress()
	if result.PipedOnly > 0 {
		a.statusf("%s came through a pipe, and cannot be read again", count(result.PipedOnly, "context"))
	}
	if err != nil {
		return err
	}
	if result.NothingWasRead() {
		return errors.Join(a.printReport(result, format), exit(exitError))
	}

	if r.Use && !r.DryRun {
		a.remember(previousContext(r.Store), result.FormerCurrent, result.Config.CurrentContext)
	}
	if !r.DryRun {
		a.updateTerminals(ctx, nil)
	}
	if err := a.refreshPinned(ctx, result); err != nil {
		result.Warnings = append(result.Warnings, err)
	}
	if result.UseErr != nil {
		result.Warnings = append(result.Warnings, result.UseErr)
	}
	if err := a.printReport(result, format); err != nil {
		return err
	}
	if result.SwitchTo != "" && !r.DryRun {
		if err := a.switchContext(ctx, a.store(), []string{result.SwitchTo}); err != nil {
			a.complain("warning", problem.New("--use: %w", err).Try(problem.Remedy(err)...))
			return exit(exitAttention)
		}
	}
	if result.NeedsAttention() {
		return exit(exitAttention)
	}
	return nil
}

// refreshPinned lets the private kubeconfig of an enclosing shell follow a sync.
func (a *app) refreshPinned(ctx context.Context, result syncer.Result) error {
	pinned, isPinned := a.pinned()
	if !isPinned || result.DryRun || result.Config.Contexts[pinned.Context] == nil {
		return nil
	}
	return pinned.Refresh(ctx, result.Config)
}
