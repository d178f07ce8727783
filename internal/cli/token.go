package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/cloud/aws"
	"github.com/tfctx/kubectl-tfctx/internal/cloud/azure"
	"github.com/tfctx/kubectl-tfctx/internal/cloud/google"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tokencache"
	"github.com/tfctx/kubectl-tfctx/internal/verbose"
)

// tokenRequest is any cloud's.
type tokenRequest interface {
	Key() string
	Fetch(context.Context) (token cloud.Token, keep bool, err error)
}

func (a *app) tokenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "token",
		Short: "Print a token for a cluster, as a login program for kubectl",
		Long: `Print an ExecCredential for EKS, AKS or GKE. It holds a token, and is meant for
kubectl and Terraform, which run this once "sync --auth builtin" has set them up.`,
		Example: examples("Have the contexts use it", "sync --auth builtin"),
		Args:    unknownCommand,
		RunE:    func(*cobra.Command, []string) error { return usage("token takes eks, aks or gke") },
	}
	add := func(name, short, example string, request func() tokenRequest) *cobra.Command {
		sub := &cobra.Command{
			Use: name, Short: short, Example: examples("", "token "+name+example), Args: arguments(0, 0, "no argument"),
			RunE: func(cmd *cobra.Command, _ []string) error { return a.printToken(cmd.Context(), request()) },
		}
		cmd.AddCommand(sub)
		return sub
	}

	var eks aws.TokenRequest
	sub := add("eks", "Print a token for an EKS cluster", " --region eu-west-1 --cluster-name prod", func() tokenRequest { return eks })
	sub.Flags().StringVar(&eks.Cluster, "cluster-name", "", "the cluster's `NAME`")
	sub.Flags().StringVar(&eks.Cluster, "cluster-id", "", "the `ID` of a local cluster on Outposts")
	sub.Flags().StringVar(&eks.Region, "region", "", "the cluster's `REGION`")
	sub.Flags().StringVar(&eks.Profile, "profile", "", "the AWS `PROFILE`")
	sub.Flags().StringVar(&eks.RoleARN, "role-arn", "", "the `ARN` of a role to assume")
	sub.PreRunE = func(*cobra.Command, []string) error {
		if eks.Cluster == "" {
			return usage("token eks needs --cluster-name")
		}
		return nil
	}

	var aks azure.TokenRequest
	sub = add("aks", "Print an Entra ID token for AKS", "", func() tokenRequest { return aks })
	sub.Flags().StringVar(&aks.Tenant, "tenant-id", "", "the cluster's `TENANT`")
	choiceFlag(sub, &aks.Environment, "environment", "", "the Azure `CLOUD`", "AzurePublicCloud", "AzureChinaCloud", "AzureUSGovernmentCloud")

	var gke google.TokenRequest
	sub = add("gke", "Print a Google token for GKE", "", func() tokenRequest { return gke })
	sub.Flags().StringVar(&gke.Account, "account", "", "the gcloud `ACCOUNT`")
	sub.Flags().StringVar(&gke.Impersonate, "impersonate-service-account", "", "the service `ACCOUNT` to act as")
	return cmd
}

// execCredential is the reply that client-go reads, and the request that it sends.
type execCredential struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Status     struct {
		Token   string    `json:"token"`
		Expires time.Time `json:"expirationTimestamp,omitzero"`
	} `json:"status"`
}

func (a *app) printToken(ctx context.Context, request tokenRequest) error {
	const v1, v1beta1 = "client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1"
	var asked execCredential
	err := json.Unmarshal([]byte(cmp.Or(os.Getenv("KUBERNETES_EXEC_INFO"), "{}")), &asked)
	reply := execCredential{APIVersion: cmp.Or(asked.APIVersion, v1beta1), Kind: "ExecCredential"}
	if err != nil || reply.APIVersion != v1 && reply.APIVersion != v1beta1 {
		return problem.New("KUBERNETES_EXEC_INFO asks for no version that is known").Try("use " + v1beta1 + " or " + v1)
	}

	ctx, cancel := cloud.LimitWithCause(ctx, time.Minute, context.DeadlineExceeded)
	defer cancel()
	cache := tokencache.Cache(filepath.Join(stateDir(a.userStore()), "tokens"))
	started := time.Now()
	isFromCache := true
	token, err := cache.Get(ctx, request.Key(), func() (cloud.Token, bool, error) {
		isFromCache = false
		return request.Fetch(ctx)
	})
	if err != nil {
		return err
	}
	if isFromCache {
		a.log.Record(verbose.Identity, started, "an earlier login, kept in "+string(cache))
	}
	reply.Status.Token = token.Value
	reply.Status.Expires = token.Expires.UTC().Truncate(time.Second)
	return printJSON(a.Out, reply)
}
