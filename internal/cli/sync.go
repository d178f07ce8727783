package cli

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/naming"
	"github.com/tfctx/kubectl-tfctx/internal/plan"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/settings"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

type syncFlags struct {
	plan.Options

	// source is what to read. Its filter and name are in the options too.
	source                            settings.Source
	login                             platform.Options
	auth, endpoint, namespace, output string
	all, cli, dryRun, use             bool
	timeout                           time.Duration
}

func (a *app) syncCommand() *cobra.Command {
	var f syncFlags
	cmd := &cobra.Command{
		Use:   "sync [PATH...]",
		Short: "Write a context for each cluster in Terraform state or a cloud",
		Long: `Write a named context for each cluster in Terraform state.

PATH is a Terraform or Terragrunt directory (by default the current one), a file,
- for standard input, or a state's URL: s3://, gs://, https:// or
tfe://HOST/ORG/WORKSPACE. A file may be a state, or what "terraform output -json"
or "terraform show -json" prints. Terraform itself is run only with --cli.

--cloud adds the clusters that the clouds' APIs list, and needs no PATH.
--refresh asks the clouds only about the clusters in the PATHs.

Only entries that tfctx wrote are ever changed. Login flags stick to a context
until they are given again.`,
		Example: examples(
			"The clusters of this directory's selected workspace", "sync",
			"Every stack and workspace of a repository", "sync --recursive --all-workspaces ~/src/infra",
			"A fresh clone with a partial backend block; switch to its cluster", "sync --backend-config prod.hcl --use",
			"Log in with a profile, and put the account in the names", "sync ./prod --aws-profile prod --name '{{.Account}}-{{.Name}}'",
			"Check the state against the cloud", "sync --refresh",
			"Every tagged EKS cluster in several accounts", "sync --cloud aws --aws-profile 'prod-*' --aws-region all --tag team=shop",
			"Refresh all that was synced before, and remove what is gone", "sync --all --prune",
		),
		ValidArgsFunction: completeFiles,
		RunE: func(cmd *cobra.Command, paths []string) error {
			f.source.Paths = paths
			if err := f.complete(cmd.Flags()); err != nil {
				return usageError{err}
			}
			return a.sync(cmd.Context(), f, cmd.Flags())
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&f.dryRun, "dry-run", false, "show the changes and write nothing")
	flags.BoolVar(&f.use, "use", false, "switch to the cluster's context")
	flags.BoolVar(&f.Prune, "prune", false, "remove every stale context, from whatever source")
	flags.BoolVar(&f.all, "all", false, "read every source that a context came from, and those in your settings")
	addSourceFlags(cmd, &f.source)
	flags.BoolVar(&f.cli, "cli", false, "run state pull with terraform, tofu or terragrunt")
	flags.DurationVar(&f.timeout, "timeout", 2*time.Minute, "give each remote state, and the clouds, this much `TIME`")
	flags.StringVarP(&f.namespace, "namespace", "n", "", "set the contexts' `NAMESPACE`")
	flags.BoolVar(&f.Adopt, "adopt", false, "take over a context that another tool wrote for the same server")
	flags.BoolVar(&f.Force, "force", false, "let a new source change a context's server")
	trustFlag(cmd, &f.TrustServers)
	flags.StringVar(&f.login.AWSRoleARN, "aws-role-arn", "", "EKS: assume the role with this `ARN`")
	choiceFlag(cmd, &f.login.AzureLogin, "azure-login", "", "AKS: kubelogin's `MODE`", platform.AzureLogins()...)
	flags.BoolVar(&f.login.Admin, "admin", false, "AKS: use the admin credentials")
	choiceFlag(cmd, &f.endpoint, "endpoint", "", "GKE: the `KIND` of endpoint",
		string(platform.Public), string(platform.Private), string(platform.DNS), settings.AutoEndpoint)
	authFlag(cmd, &f.auth)
	outputFlag(cmd, &f.output)
	return cmd
}

// complete checks the flags and derives the plan's options from them.
func (f *syncFlags) complete(flags *pflag.FlagSet) (err error) {
	if f.endpoint != settings.AutoEndpoint {
		f.login.Endpoint = platform.Endpoint(f.endpoint)
	}
	for _, name := range []string{"recursive", "workspace", "all-workspaces", "backend-config", "cloud", "aws-region", "azure-subscription", "gcp-project"} {
		if f.all && (flags.Changed(name) || len(f.source.Paths) > 0) {
			return problem.New("--all reads each source as it was read before, and takes no PATH and no --%s", name).Try("sync the source by itself to change how it is read")
		}
	}
	if len(f.source.Paths)+len(f.source.Clouds) == 0 && !f.all {
		f.source.Paths = []string{"."}
	}
	if f.timeout <= 0 {
		return problem.New("--timeout must be more than 0").Try("such as: --timeout 30s")
	}
	if flags.Changed("namespace") {
		if f.Namespace = &f.namespace; f.namespace != "" {
			err = naming.CheckNamespace(f.namespace)
		}
	}
	f.Name, f.Filter = f.source.Name, f.source.Filter
	f.IsMissingFile = func(key string) bool {
		_, err := os.Stat(key)
		return filepath.IsAbs(key) && errors.Is(err, fs.ErrNotExist)
	}
	return cmp.Or(err, f.login.Check(), checkSource(&f.source))
}

// overrideLogin applies the login flags that were given, apart from the profile.
func (f *syncFlags) overrideLogin(flags *pflag.FlagSet, o *platform.Options) {
	override(flags, "auth", &o.Builtin, f.auth == settings.BuiltinAuth)
	override(flags, "aws-role-arn", &o.AWSRoleARN, f.login.AWSRoleARN)
	override(flags, "azure-login", &o.AzureLogin, f.login.AzureLogin)
	override(flags, "admin", &o.Admin, f.login.Admin)
	override(flags, "endpoint", &o.Endpoint, f.login.Endpoint)
}

func override[T comparable](flags *pflag.FlagSet, name string, kept *T, given T) {
	if flags.Changed(name) {
		*kept = given
	}
}

func (a *app) sync(ctx context.Context, f syncFlags, flags *pflag.FlagSet) (err error) {
	if slices.Contains(f.source.Paths, "-") && isTerminal(a.In) {
		return usageError{problem.New("- reads standard input, which is a terminal").Run("terraform state pull | kubectl tfctx sync -")}
	}
	pinned, isPinned := a.pinned()
	if isPinned && f.use {
		return problem.New("--use: %w", pinnedError(pinned))
	}
	if f.Settings, err = settings.ReadUser(home()); err != nil {
		return err
	}
	f.TrustServers = append(f.TrustServers, f.Settings.TrustServers...)
	store := a.userStore()
	g := newGatherer(&f, flags, store)
	sources, err := a.gather(ctx, g)
	if err != nil {
		return err
	}
	f.ChooseLogin = func(q plan.LoginQuestion) platform.Options {
		g.login(&q.Options, q.Sighting, q.IsNew, q.Creator)
		return q.Options
	}
	r := report{sources: sources, dryRun: f.dryRun}
	if !slices.ContainsFunc(sources, func(s source.Source) bool { return s.Status != cluster.Failed || s.IsUnapplied }) {
		r.kubeconfig = []string{store.Target()}
		return errors.Join(a.printReport(r, f.output), exit(exitError))
	}

	var useErr error
	err = r.apply(ctx, store, "sync", func(config *api.Config) ([]plan.Change, error) {
		changes := plan.Sync(config, sources, f.Options)
		if f.use {
			useErr = useOnly(config, changes)
		}
		return changes, nil
	})
	if err != nil {
		return err
	}
	r.warnings = append(warnings(r), idleFlags(r, flags)...)
	if f.use && !f.dryRun {
		a.remember(previousContext(store), r.formerCurrent, r.config.CurrentContext)
	}
	if isPinned && !f.dryRun && r.config.Contexts[pinned.Context] != nil {
		if err := pinned.Refresh(ctx, r.config); err != nil {
			r.warnings = append(r.warnings, err)
		}
	}
	if useErr != nil {
		r.warnings = append(r.warnings, useErr)
	}
	if err := a.printReport(r, f.output); err != nil {
		return err
	}
	a.noteInferred(r.changes, g.inferred)
	if useErr != nil || r.needsAttention() {
		return exit(exitAttention)
	}
	return nil
}

// useOnly makes the one synced context current. Among several it picks none.
func useOnly(config *api.Config, changes []plan.Change) error {
	var names []string
	for _, c := range changes {
		if c.IsSynced() && c.Variant == "" {
			names = append(names, c.Context)
		}
	}
	switch len(names) {
	case 0:
		return errors.New("--use: no cluster was synced, so the current context stays")
	case 1:
		config.CurrentContext = names[0]
		return nil
	default:
		return problem.New("--use: %d clusters were synced, so the current context stays", len(names)).
			Try("choose with --include, or with: kubectl tfctx use NAME")
	}
}

// apply plans against the kubeconfig and, unless this is a dry run, stores the result.
func (r *report) apply(ctx context.Context, store kubeconfig.Store, label string, edit func(*api.Config) ([]plan.Change, error)) error {
	record := func(config *api.Config) (err error) {
		r.formerCurrent, r.config = config.CurrentContext, config
		r.changes, err = edit(config)
		return err
	}
	var err error
	if r.dryRun {
		var config *api.Config
		if config, err = store.Load(); err == nil {
			err = record(config)
		}
	} else {
		r.kubeconfig, err = store.Update(ctx, label, record)
	}
	if r.target = store.Target(); len(r.kubeconfig) == 0 {
		r.kubeconfig = []string{r.target}
	}
	return err
}
