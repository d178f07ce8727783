package cli

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/discover"
	"github.com/tfctx/kubectl-tfctx/internal/plan"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// autoEndpoint takes back an earlier --endpoint.
const autoEndpoint = "auto"

type syncFlags struct {
	plan.Options

	cloud                             cloudFlags
	auth                              string
	login                             platform.Options
	endpoint, name, namespace, output string
	dryRun, use                       bool
}

func (a *app) syncCommand() *cobra.Command {
	var f syncFlags
	cmd := &cobra.Command{
		Use:   "sync [PATH...]",
		Short: "Write a context for each cluster in Terraform state or a cloud",
		Long: `Write a named context for each cluster in Terraform state.

PATH is a Terraform directory (by default the current one), a file, or - for
standard input. A file may be a state, or what "terraform output -json" or
"terraform show -json" prints. Terraform itself is never run.

--cloud adds the clusters that the clouds' APIs list, and needs no PATH.
--refresh asks the clouds only about the clusters in the PATHs.

Only entries that tfctx wrote are ever changed. Login flags stick to a context
until they are given again.`,
		Example: examples(
			"The clusters of this directory's selected workspace", "sync",
			"A stack with remote state; switch to its cluster", "terraform state pull | kubectl tfctx sync - --use",
			"Log in with a profile, and put the account in the names", "sync ./prod --aws-profile prod --name '{{.Account}}-{{.Name}}'",
			"Check the state against the cloud", "sync --refresh",
			"Every tagged EKS cluster in several accounts", "sync --cloud aws --aws-profile 'prod-*' --aws-region all --tag team=shop",
			"See what is gone, then remove it", "sync --prune --dry-run", "", "sync --prune",
		),
		ValidArgsFunction: completeFiles,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 && len(f.cloud.names) == 0 {
				paths = []string{"."}
			}
			if err := f.complete(cmd.Flags()); err != nil {
				return usageError{err}
			}
			return a.sync(cmd.Context(), paths, f)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&f.dryRun, "dry-run", false, "show the changes and write nothing")
	flags.BoolVar(&f.use, "use", false, "switch to the cluster's context")
	flags.BoolVar(&f.Prune, "prune", false, "remove stale contexts")
	flags.StringVar(&f.name, "name", "", "name new contexts by this Go `TEMPLATE`: "+plan.TemplateFields)
	flags.StringVarP(&f.namespace, "namespace", "n", "", "set the contexts' `NAMESPACE`")
	flags.StringArrayVar(&f.Include, "include", nil, "sync only clusters whose name, context or address matches `GLOB` (repeatable)")
	flags.StringArrayVar(&f.Exclude, "exclude", nil, "leave out clusters that match `GLOB` (repeatable)")
	flags.BoolVar(&f.Adopt, "adopt", false, "take over a context that another tool wrote for the same server")
	flags.BoolVar(&f.Force, "force", false, "let a new source change a context's server")
	flags.StringSliceVar(&f.TrustServers, "trust-server", nil, "send a cloud login to this `HOST`, which is not the cloud's own (repeatable)")
	f.cloud.add(cmd)
	flags.StringVar(&f.login.AWSRoleARN, "aws-role-arn", "", "EKS: assume the role with this `ARN`")
	choiceFlag(cmd, &f.login.AzureLogin, "azure-login", "", "AKS: kubelogin's `MODE`", platform.AzureLogins()...)
	flags.BoolVar(&f.login.Admin, "admin", false, "AKS: use the admin credentials")
	choiceFlag(cmd, &f.endpoint, "endpoint", "", "GKE: the `KIND` of endpoint",
		string(platform.Public), string(platform.Private), string(platform.DNS), autoEndpoint)
	authFlag(cmd, &f.auth)
	outputFlag(cmd, &f.output)
	return cmd
}

// complete checks the flags and derives the plan's options from them.
func (f *syncFlags) complete(flags *pflag.FlagSet) (err error) {
	if f.endpoint != autoEndpoint {
		f.login.Endpoint = platform.Endpoint(f.endpoint)
	}
	if err := f.login.Check(); err != nil {
		return err
	}
	if f.Tags, err = f.cloud.complete(); err != nil {
		return err
	}
	if f.Name, err = plan.ParseTemplate(f.name); err != nil {
		return problem.New("--name: %w", err)
	}
	if flags.Changed("namespace") {
		if f.Namespace = &f.namespace; f.namespace != "" {
			err = checkNamespace(f.namespace)
		}
	}
	f.Login = func(o *platform.Options, s cluster.Sighting, isNew bool) {
		o.AWSProfile = f.cloud.profileFor(s, o.AWSProfile, isNew)
		override(flags, "auth", &o.Builtin, f.auth == builtinAuth)
		override(flags, "aws-role-arn", &o.AWSRoleARN, f.login.AWSRoleARN)
		override(flags, "azure-login", &o.AzureLogin, f.login.AzureLogin)
		override(flags, "admin", &o.Admin, f.login.Admin)
		override(flags, "endpoint", &o.Endpoint, f.login.Endpoint)
	}
	f.Missing = func(key string) bool {
		_, err := os.Stat(key)
		return errors.Is(err, fs.ErrNotExist)
	}
	return err
}

func override[T comparable](flags *pflag.FlagSet, name string, kept *T, given T) {
	if flags.Changed(name) {
		*kept = given
	}
}

func (a *app) sync(ctx context.Context, paths []string, f syncFlags) error {
	if slices.Contains(paths, "-") && isTerminal(a.In) {
		return usageError{problem.New("- reads standard input, which is a terminal").Run("terraform state pull | kubectl tfctx sync -")}
	}
	pinned, isPinned := a.pinned()
	if isPinned && f.use {
		return problem.New("--use: %w", pinnedError(pinned))
	}
	sources, err := discover.Reader{Stdin: a.In, Getenv: os.Getenv}.Read(ctx, paths)
	if err != nil {
		return err
	}
	store := a.lasting()
	if f.cloud.asks() {
		config, err := store.Load()
		if err == nil {
			sources, err = a.askClouds(ctx, sources, config, f)
		}
		if err != nil {
			return err
		}
	}
	r := report{sources: sources, dryRun: f.dryRun}
	if !slices.ContainsFunc(sources, func(s discover.Source) bool { return s.Status != cluster.Failed }) {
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
	r.warnings = warnings(r)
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
	if useErr != nil || r.needsAttention() {
		return exit(exitAttention)
	}
	return nil
}

// useOnly makes the one synced context current. Among several it picks none.
func useOnly(config *api.Config, changes []plan.Change) error {
	var names []string
	for _, c := range changes {
		if c.Action.Synced() && c.Sighted {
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
