package status

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/kube"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// This file tries each provider's own connection: its server, its TLS settings and
// its credentials, which need not be those of any context.

// tryProviders tries the providers' connections side by side, and reports those that fail.
func (c *checker) tryProviders(ctx context.Context) {
	var attempts []*attempt
	for i := range c.report.Providers {
		party := &c.report.Providers[i]
		if party.provider == nil || party.hasProblem || !party.isKnown() {
			continue
		}
		a, err := c.prepareAttempt(party)
		switch {
		case errors.Is(err, wiring.ErrCannotStart):
			party.Login = LoginFails
			c.report.addProblem(Unconfigured, fmt.Errorf("the provider %s %w", party.Address, err))
		case err != nil:
			c.leaveUntried(party, err)
		default:
			attempts = append(attempts, a)
		}
	}
	errs := cloud.Each(attempts, func(a *attempt) error { return c.try(ctx, a) })
	for i, a := range attempts {
		c.recordAttempt(a, errs[i])
	}
}

// attempt is one provider's connection, fit to be tried.
type attempt struct {
	wiring.Connection

	party *Party
	// probe is set if the connection is the very one of a context, which has been tried already.
	probe *Probe
	// guide is the user's context at the same server. It is nil if only --trust-server admits that.
	guide *contexts.Context
}

func (c *checker) leaveUntried(party *Party, why error) {
	party.Login = LoginNotChecked
	c.report.addUnchecked(fmt.Errorf("the provider's own login, of %s: %w", party.Address, why))
}

// try logs in as the provider would, and reads some of the objects that it manages.
func (c *checker) try(ctx context.Context, a *attempt) error {
	login := a.User.Exec
	if login != nil && !a.party.provider.Spec.Speaks(login.APIVersion) {
		return errors.New("its login command has an API version that the provider does not speak")
	}
	client, err := c.logInAs(ctx, a)
	if err != nil {
		return err
	}
	ctx, cancel := cloud.Limit(ctx, c.Timeout)
	defer cancel()
	return checkMayRead(ctx, client, c.report.objectsWhere(func(o *Object) bool { return o.provider == a.party.Address }))
}

// logInAs returns a client whose credentials, the provider's, the server has accepted.
func (c *checker) logInAs(ctx context.Context, a *attempt) (*kube.Client, error) {
	if a.probe != nil {
		return a.probe.client, a.probe.err
	}
	// A checkout's CA, server name or URL must not decide who gets the credentials.
	// So they are tried without any, and the credentials go the way of the user's context.
	server := a.Cluster
	if a.guide != nil {
		if err := c.shakeHands(ctx, a); err != nil {
			return nil, err
		}
		server = a.guide.Cluster
	}
	// This very program makes the token, whether or not it is on PATH.
	self, err := os.Executable()
	if a.StandsInForToken && err == nil {
		a.User.Exec.Command = self
	}
	client, err := kube.Connect(server, a.User)
	if err != nil {
		return nil, err
	}
	if err := c.login(ctx, client, probeOptions{isOneOfMany: true}); err != nil {
		return nil, err
	}
	ctx, cancel := cloud.Limit(ctx, c.Timeout)
	defer cancel()
	_, err = client.WhoAmI(ctx)
	if a.guide != nil && kube.StepOf(err).IsNetwork() {
		return nil, errGuideFails
	}
	return client, err
}

var errGuideFails = errors.New("its server answers, but not to your context, whose settings must carry the credentials")

// shakeHands tries the provider's TLS settings and proxy, and sends no secret.
func (c *checker) shakeHands(ctx context.Context, a *attempt) error {
	server := a.Cluster.DeepCopy()
	// The provider's own URL may have a password or a query.
	if !a.guide.Mark.Describes(server) {
		server.Server = a.guide.Server()
	}
	// Some servers ask for a client certificate before they answer at all.
	client, err := kube.Connect(server, &api.AuthInfo{
		LocationOfOrigin:      a.User.LocationOfOrigin,
		ClientCertificate:     a.User.ClientCertificate,
		ClientCertificateData: a.User.ClientCertificateData,
		ClientKey:             a.User.ClientKey,
		ClientKeyData:         a.User.ClientKeyData,
	})
	if err != nil {
		return err
	}
	return c.ping(ctx, &Probe{client: client})
}

// checkMayRead asks for one object of each kind in each namespace, which is how rights are granted.
func checkMayRead(ctx context.Context, client *kube.Client, objects []*Object) error {
	var samples []*Object
	isSampled := map[kube.Ref]bool{}
	for _, o := range objects {
		scope := kube.Ref{Kind: o.ref.Kind, Namespace: o.Namespace}
		if !isSampled[scope] {
			isSampled[scope] = true
			samples = append(samples, o)
		}
	}
	found := client.Find(ctx, refsOf(samples))
	for _, o := range samples {
		if err := found[o.ref].Err; kube.StepOf(err) == kube.Forbidden {
			return fmt.Errorf("%w, for %s", err, o.Address)
		}
	}
	return nil
}

func (c *checker) recordAttempt(a *attempt, err error) {
	party := a.party
	step := kube.StepOf(err)
	switch {
	case err == nil:
		party.Login = LoginWorks
	case errors.Is(err, errGuideFails):
		c.leaveUntried(party, err)
	case step == kube.Skipped:
		c.leaveUntried(party, errors.New("it may prompt, and was not run"))
	case a.probe != nil && a.probe.err != nil:
		// The context's failure has been reported.
		party.Login = LoginFails
	case a.StandsInForToken && (step == kube.Login || step == kube.LoginProgram):
		c.leaveUntried(party, problem.New("no token could be made as the cloud's provider makes it, so that login may have expired").
			Try("for the provider's own message, run: "+c.terraform+" plan"))
		party.isInDoubt = true
	case step == kube.Unauthorized && a.HasStoredLogin:
		c.leaveUntried(party, problem.New("the credentials in state are refused, though a plan may renew them").Run("%s apply -refresh-only", c.terraform))
		party.isInDoubt = true
	default:
		party.Login = LoginFails
		remedy := "run: kubectl tfctx doctor " + plain.Shell(c.Dir)
		if a.probe != nil {
			remedy = "it logs in as the context " + a.probe.Context + " does; mend that context, or give its user the right"
		} else if party.Context != "" {
			remedy = "for a block that logs in as your context does, run: kubectl tfctx hcl " + plain.Shell(party.Context)
		}
		c.report.addProblem(ProviderFails, problem.New("the provider %s cannot log in to %s: %s", party.Address, party.destination(), inProvidersWords(err)).Try(remedy))
	}
}

// inProvidersWords rewords a failure that package kube has put in terms of a context.
func inProvidersWords(err error) string {
	return strings.NewReplacer(
		"the context's CA does not fit", "it has no CA that fits",
		", so the cluster may have been rebuilt", "",
		"the context cannot be used", "its settings cannot be used",
	).Replace(err.Error())
}
