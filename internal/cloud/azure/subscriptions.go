package azure

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	azcloud "github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/resources/armsubscriptions"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// clientOptions are those of every call that the SDK makes, to Entra ID too.
func clientOptions(chosen azcloud.Configuration) azcore.ClientOptions {
	// The SDK's own transport cannot be wrapped. Like it, this one lets a server renegotiate TLS.
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: 10,
		TLSHandshakeTimeout: 10 * time.Second,
		TLSClientConfig:     &tls.Config{Renegotiation: tls.RenegotiateFreelyAsClient},
	}
	return azcore.ClientOptions{Cloud: chosen, Transport: &http.Client{Transport: cloud.Bounded(transport)}}
}

func armOptions(chosen azcloud.Configuration) arm.ClientOptions {
	// Left on, the SDK would register a missing resource provider: a write.
	options := arm.ClientOptions{DisableRPRegistration: true}
	options.ClientOptions = clientOptions(chosen)
	options.Retry = policy.RetryOptions{MaxRetries: cloud.Attempts - 1, RetryDelay: 250 * time.Millisecond}
	if endpoint := os.Getenv("TFCTX_AZURE_ENDPOINT"); endpoint != "" {
		options.Cloud.Services = map[azcloud.ServiceName]azcloud.ServiceConfiguration{
			azcloud.ResourceManager: {Endpoint: endpoint, Audience: chosen.Services[azcloud.ResourceManager].Audience},
		}
		u, err := url.Parse(endpoint)
		options.InsecureAllowCredentialWithHTTP = err == nil && cloud.IsLoopback(u)
	}
	return options
}

// setUp reads which cloud to ask, and which users and tenants az knows there.
func (c *Client) setUp() {
	known, current := readProfile()
	chosen := environment(cmp.Or(os.Getenv("AZURE_ENVIRONMENT"), os.Getenv("ARM_ENVIRONMENT"), current.EnvironmentName)).Configuration
	c.options = armOptions(chosen)
	c.logins = map[signIn]*login{{}: {cloud: chosen}}
	c.signInOf = map[string]signIn{}
	if !usesAz() {
		return
	}
	for _, s := range known {
		if s.signIn() == current.signIn() || s.EnvironmentName != current.EnvironmentName {
			continue
		}
		who := s.signIn()
		if who.user == current.User.Name {
			who.user = ""
		}
		c.signInOf[strings.ToLower(s.ID)] = who
		if c.logins[who] == nil {
			c.logins[who] = &login{principal: Principal{Tenant: s.TenantID}, subscription: s.ID, cloud: chosen}
		}
	}
}

// loginFor returns the login of a user in a tenant. It has been tried, so
// that an expired one is reported once and not for each subscription.
func (c *Client) loginFor(ctx context.Context, who signIn) (*login, *cluster.Scan) {
	l := c.logins[who]
	scope := c.options.Cloud.Services[azcloud.ResourceManager].Audience + "/.default"
	if _, err := cloud.Call(ctx, c.Pool, func() (azcore.AccessToken, error) {
		return l.GetToken(ctx, policy.TokenRequestOptions{Scopes: []string{scope}})
	}); err != nil {
		return nil, new(cloud.Failure(who.String(), err))
	}
	return l, nil
}

// subscriptions returns the IDs of those to scan. A token covers one user in one tenant, so each is asked.
func (c *Client) subscriptions(ctx context.Context) (ids []string, failures []cluster.Scan) {
	named := c.Subscriptions
	if slices.Contains(named, "all") {
		named = nil
	}
	if len(named) > 0 && !slices.ContainsFunc(named, func(s string) bool { return !isGUID(s) }) {
		return named, nil
	}
	var visible []subscription
	byName := func(a, b signIn) int { return cmp.Compare(a.String(), b.String()) }
	for _, who := range slices.SortedFunc(maps.Keys(c.logins), byName) {
		l, failure := c.loginFor(ctx, who)
		if failure != nil {
			failures = append(failures, *failure)
			continue
		}
		found, err := c.subscriptionsOf(ctx, l)
		visible = append(visible, found...)
		if err != nil {
			failures = append(failures, cloud.Failure(who.String(), explain(err, "the Reader role")))
		}
	}

	for _, s := range visible {
		if len(named) == 0 || slices.ContainsFunc(named, s.goesBy) {
			ids = append(ids, s.ID)
		}
	}
	for _, word := range named {
		if len(visible) > 0 && !slices.ContainsFunc(visible, func(s subscription) bool { return s.goesBy(word) }) {
			failures = append(failures, cloud.Failure("Azure", problem.New("no subscription %q can be seen", word).Run("az account list -o table")))
		}
	}
	if len(visible)+len(failures) == 0 {
		failures = append(failures, cloud.Failure("Azure", problem.New("the login can see no subscription").Run("az login")))
	}
	return ids, failures
}

func (s subscription) goesBy(word string) bool {
	return strings.EqualFold(word, s.ID) || strings.EqualFold(word, s.Name)
}

func isGUID(text string) bool {
	return len(text) == 36 && strings.Trim(text, "0123456789abcdefABCDEF-") == ""
}

func (c *Client) subscriptionsOf(ctx context.Context, l *login) (found []subscription, err error) {
	api, err := armsubscriptions.NewClient(l, &c.options)
	if err != nil {
		return nil, err
	}
	listing := cloud.ForList(ctx)
	for pages := api.NewListPager(nil); pages.More(); {
		page, err := cloud.Call(ctx, c.Pool, func() (armsubscriptions.ClientListResponse, error) { return pages.NextPage(listing) })
		if err != nil {
			return found, err
		}
		if page.Value == nil || slices.Contains(page.Value, nil) {
			return found, cloud.NotOwnAnswer("it is not a list of subscriptions")
		}
		for _, s := range page.Value {
			if state := cloud.Value(s.State); state != armsubscriptions.SubscriptionStateDisabled && state != armsubscriptions.SubscriptionStateDeleted {
				found = append(found, subscription{ID: cloud.Value(s.SubscriptionID), Name: cloud.Value(s.DisplayName)})
			}
		}
	}
	return found, nil
}

// explain gives the failure of a call its remedy. The SDK's own message has the whole reply in it.
func explain(err error, role string) error {
	refusal, ok := errors.AsType[*azcore.ResponseError](err)
	switch {
	case err == nil:
		return nil
	case problem.Remedy(err) != nil:
		return cloud.Brief(err)
	case ok && refusal.StatusCode == http.StatusNotFound && (refusal.ErrorCode == "" || refusal.ErrorCode == "NotFound"):
		return cloud.NotOwnAnswer("it is a 404 that does not say what is missing")
	case !ok:
		return problem.New("%w", cloud.Brief(err)).Try("try again; if it lasts, check the network and TFCTX_AZURE_ENDPOINT")
	}
	e := problem.New("%d %s", refusal.StatusCode, cmp.Or(refusal.ErrorCode, http.StatusText(refusal.StatusCode)))
	switch refusal.StatusCode {
	case http.StatusUnauthorized:
		return e.Run("az login")
	case http.StatusForbidden, http.StatusNotFound:
		return e.Try("it takes " + role)
	default:
		return e.Try("try again")
	}
}
