package snippet

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// fetchToken adds what supplies a token in place of the login command, and
// returns the token.
func (w *wiring) fetchToken(v values) expr {
	const stale = "A longer apply, or a saved plan that is applied later, fails as Unauthorized."
	login, _ := platform.Recognise(w.User.Exec)
	switch login.Platform {
	case cluster.EKS:
		source := block("data", []string{"aws_eks_cluster_auth", w.blockName()})
		if o := login.Options; o.AWSProfile != "" || o.AWSRoleARN != "" {
			source.body = append(source.body, argument("provider", w.awsProvider(o)))
		}
		source.body = append(source.body, argument("name", cmp.Or(v.name, quote(cmp.Or(login.Access.OutpostID, login.Name)))))
		source.body = append(source.body, w.awsRegion(v.region)...)
		return w.read(source.commented("This token lasts 15 minutes from the plan, and is stored in state.", stale)) + ".token"
	case cluster.GKE:
		source := block("data", []string{"google_client_config", w.blockName()})
		return w.read(source.commented("This token is the google provider's own. It lasts up to an hour, and is stored in state.", stale)) + ".access_token"
	case cluster.AKS:
		return w.declare(variable{name: "token", secret: true, comment: []string{
			"No data source gives an Entra ID token. It lasts about an hour, and comes from:",
			"  az account get-access-token --resource 6dae42f8-4368-4678-94ff-3960e28e3630 --query accessToken -o tsv", stale,
		}})
	default:
		return w.declare(variable{name: "token", secret: true, comment: []string{"A token from the context's login program, which says how long it lasts.", stale}})
	}
}

// checkTokenIsSameUser refuses a login that chooses its user in a way which a
// data source would not follow.
func (w *wiring) checkTokenIsSameUser() error {
	exec := w.User.Exec
	login, _ := platform.Recognise(exec)
	followed := []string{"AWS_PROFILE", "AWS_DEFAULT_PROFILE", "AWS_REGION", "AWS_DEFAULT_REGION", "AWS_STS_REGIONAL_ENDPOINTS"}
	unfollowed := slices.ContainsFunc(exec.Env, func(v api.ExecEnvVar) bool { return !slices.Contains(followed, v.Name) })
	if login.Platform == cluster.GKE {
		unfollowed = unfollowed || slices.ContainsFunc(exec.Args, func(arg string) bool { return strings.HasPrefix(arg, "-") })
	}
	unfollowed = unfollowed || len(login.Wrapper) > 0 || len(w.SecretEnv) > 0
	if unfollowed && (login.Platform == cluster.EKS || login.Platform == cluster.GKE) {
		return errors.New("its login has settings that a token's data source would not follow")
	}
	return nil
}

// awsProvider adds an aws provider that is the user whom the context logs in as.
func (w *wiring) awsProvider(o platform.Options) expr {
	body := []item{argument("alias", quote(w.blockName()))}
	if w.Region != "" {
		body = append(body, argument("region", quote(w.Region)))
	}
	if o.AWSProfile != "" {
		body = append(body, argument("profile", quote(o.AWSProfile)))
	}
	if o.AWSRoleARN != "" {
		body = append(body, block("assume_role", nil, argument("role_arn", quote(o.AWSRoleARN))))
	}
	w.support = append(w.support, block("provider", []string{"aws"}, body...))
	return expr("aws." + w.blockName())
}
