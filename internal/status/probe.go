package status

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/cloud/aws"
	"github.com/tfctx/kubectl-tfctx/internal/cloud/azure"
	"github.com/tfctx/kubectl-tfctx/internal/cloud/google"
	"github.com/tfctx/kubectl-tfctx/internal/kube"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// Checker runs the checks. Its exported fields are to be set first.
type Checker struct {
	Config *api.Config
	// Current is kubectl's context, or "".
	Current string
	// Timeout is for each thing that is asked.
	Timeout time.Duration
	NoCloud bool
	// AllContexts looks in every context for the objects that are missing.
	AllContexts bool
	// Principal is who is signed in to the AWS console, if that is not the caller.
	Principal string
	Pool      *cloud.Pool
	// Terraform is how it is run for the root, and Variables are the flags for that.
	Terraform, Variables string

	// ids has the cluster of each context, and ours those that sync wrote.
	ids  map[string]cluster.Identity
	ours map[string]bool

	eks    *aws.Client
	clouds map[cluster.Platform]cloud.Client
	// logins bounds the login programs that run at once.
	logins *cloud.Pool
	// hung has the error of each such program that has timed out.
	hung sync.Map
}

func (c *Checker) setUp() {
	profiles, byID := sync.OnceValue(aws.ReadProfiles), map[string]string{}
	c.ids, c.ours = map[string]cluster.Identity{}, map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(c.Config.Contexts)) {
		login := platform.Identify(c.Config, name)
		c.ids[name] = login.Identity
		if m, status := mark.Read(c.Config.Contexts[name].Extensions); status == mark.Ours {
			c.ids[name], c.ours[name] = m.Identity(), true
		}
		if id := c.ids[name].ID(); byID[id] == "" {
			byID[id] = login.Options.AWSProfile
		}
	}
	c.eks = &aws.Client{Pool: c.Pool, ProfileFor: func(id cluster.Identity) string { return cmp.Or(byID[id.ID()], profiles().For(id.Account, nil)) }}
	c.logins, c.clouds = c.Pool.Narrowed(8), map[cluster.Platform]cloud.Client{
		cluster.EKS: c.eks, cluster.GKE: &google.Client{Pool: c.Pool},
		cluster.AKS: &azure.Client{Pool: c.Pool, WantsAdmin: func(cluster.Identity) bool { return false }},
	}
}

func (c *Checker) cluster(name string) *api.Cluster {
	return cmp.Or(c.Config.Clusters[c.Config.Contexts[name].Cluster], &api.Cluster{})
}

// same reports whether two contexts are of one cluster.
func (c *Checker) same(a, b string) bool {
	if idA, idB := c.ids[a].ID(), c.ids[b].ID(); idA != "" && idB != "" {
		return idA == idB
	}
	// Private clusters behind different proxies can share an address.
	x, y := c.cluster(a), c.cluster(b)
	return cluster.SameServer(x.Server, y.Server) && (len(x.CertificateAuthorityData)*len(y.CertificateAuthorityData) == 0 ||
		cluster.NewFingerprint("", x.CertificateAuthorityData) == cluster.NewFingerprint("", y.CertificateAuthorityData))
}

// probe asks a context's server and, with askCloud, its cloud, side by side. As one of many it is quiet.
func (c *Checker) probe(ctx context.Context, name string, quiet, askCloud bool) *Probe {
	id, server := c.ids[name], c.cluster(name).Server
	p := &Probe{Context: name, ID: id.ID(), Platform: id.Platform, Cluster: id.Name, Account: id.Account, Console: platform.Console(id, server), identity: id}
	if u, err := url.Parse(server); err == nil {
		p.Server = (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
	}
	p.isOurs = c.ours[name]
	var both sync.WaitGroup
	both.Go(func() { p.Cloud, p.cloudErr = c.askCloud(ctx, p, askCloud) })
	if p.err = c.reach(ctx, p, quiet); p.err != nil {
		p.FailedStep = kube.StepOf(p.err)
	}
	p.Reachable = p.err == nil
	both.Wait()
	return p
}

func (c *Checker) reach(ctx context.Context, p *Probe, quiet bool) (err error) {
	if p.client, err = kube.Open(c.Config, p.Context); err != nil {
		return err
	}
	// A login takes a second of the processor, so among many it is spared for a server that is not there.
	if quiet {
		limited, cancel := cloud.Limit(ctx, c.Timeout)
		defer cancel()
		if p.Version, err = p.client.Version(limited); err != nil && (kube.StepOf(err).IsNetwork() || limited.Err() != nil) {
			return cmp.Or(p.client.CheckProgram(), err)
		}
	}
	if _, err := cloud.Call(ctx, c.logins, func() (bool, error) {
		return true, c.login(ctx, p.client, quiet)
	}); err != nil {
		return err
	}
	limited, cancel := cloud.Limit(ctx, c.Timeout)
	defer cancel()
	user, err := p.client.WhoAmI(limited)
	if p.User, p.Groups = user.Username, user.Groups; err == nil && p.Version == "" {
		p.Version, err = p.client.Version(limited)
	}
	if err == nil && !quiet {
		p.uid = p.client.UID(limited)
	}
	return err
}

// login does not wait again for a program that has hung for another context.
func (c *Checker) login(ctx context.Context, client *kube.Client, quiet bool) error {
	earlier, _ := c.hung.Load(client.Program())
	if err, ok := earlier.(error); ok {
		return err
	}
	ctx, cancel := cloud.Limit(ctx, c.Timeout)
	defer cancel()
	err := client.Login(ctx, quiet)
	if err != nil && ctx.Err() != nil {
		c.hung.Store(client.Program(), err)
	}
	return err
}

func (c *Checker) askCloud(ctx context.Context, p *Probe, wanted bool) (Cloud, error) {
	switch client := c.clouds[p.Platform]; {
	case client == nil:
		return Cloud{State: None}, nil
	case c.NoCloud || !wanted:
		return Cloud{State: NotChecked}, errors.New("it was not asked")
	case p.ID == "":
		return Cloud{State: NotChecked}, problem.New("the cluster's full address is not known").Try("sync it with --refresh, or with --adopt")
	}
	ctx, cancel := cloud.Limit(ctx, c.Timeout)
	defer cancel()
	scan := c.clouds[p.Platform].Describe(ctx, p.identity)
	switch {
	case len(scan.Absent) > 0:
		return Cloud{State: Gone}, problem.New("the cloud has no cluster %s", p.ID).
			Try("apply its stack again, or run: kubectl tfctx forget " + plain.Shell(p.Context))
	case len(scan.Skipped) > 0 && errors.Is(scan.Skipped[0].Err, cloud.ErrNotReady):
		return Cloud{State: NotReady}, problem.New("the cloud says of %s that %s", p.Cluster, scan.Skipped[0].Err).Try("start it, or wait for it")
	case len(scan.Skipped) > 0:
		return Cloud{State: NotChecked}, scan.Skipped[0].Err
	case len(scan.Sightings) == 0:
		return Cloud{State: NotChecked}, scan.Err
	default:
		return compare(c.cluster(p.Context), scan.Sightings[0], p.Context)
	}
}

func compare(own *api.Cluster, s cluster.Sighting, context string) (Cloud, error) {
	result, ca := Cloud{State: Matches, Server: s.Endpoints.Default}, own.CertificateAuthorityData
	if i := slices.IndexFunc(s.Servers(), func(server string) bool { return cluster.SameServer(server, own.Server) }); i >= 0 {
		result.Server = s.Servers()[i]
	} else if own.TLSServerName == "" { // else it goes through a tunnel
		result.Differs = append(result.Differs, "server")
	}
	if len(ca) == 0 && own.CertificateAuthority != "" {
		ca, _ = os.ReadFile(own.CertificateAuthority) // one that cannot be read fails the connection
	}
	if len(ca) > 0 && cluster.NewFingerprint("", ca) != cluster.NewFingerprint("", s.CAFor(result.Server)) {
		result.Differs = append(result.Differs, "CA")
	}
	if len(result.Differs) == 0 && len(ca) == 0 && (own.InsecureSkipTLSVerify || len(s.CAFor(result.Server)) > 0) {
		return Cloud{State: NotChecked}, problem.New("the context %s has no CA, so nothing shows that it reaches that cluster", context)
	} else if len(result.Differs) == 0 {
		return result, nil
	}
	result.State = Differs
	return result, problem.New("the cloud gives another %s than the context %s has, so the cluster may have been rebuilt", problem.All(result.Differs), context).
		Run("kubectl tfctx sync --all --refresh")
}

// judge adds what a probe has found.
func (r *Report) judge(p *Probe) {
	r.Contexts = append(r.Contexts, p)
	if cause, wrong := map[CloudState]Cause{Gone: ClusterGone, NotReady: ClusterNotReady, Differs: ContextStale}[p.Cloud.State]; wrong {
		r.add(cause, p.mendable(p.cloudErr))
	} else if p.cloudErr != nil {
		r.skip(fmt.Errorf("the cloud: %w", p.cloudErr))
	}
	if p.FailedStep == kube.Skipped {
		r.skip(fmt.Errorf("%s: %w", p.Context, p.err))
	} else if p.err != nil {
		r.add(Unreachable, fmt.Errorf("%s cannot be reached: %w", p.Context, p.mendable(p.err)))
	}
}

// mendable replaces the advice to sync, for a context that sync would leave alone.
func (p *Probe) mendable(err error) error {
	if remedy := fmt.Sprint(problem.Remedy(err)); p.isOurs || !strings.Contains(remedy, "tfctx sync") && !strings.Contains(remedy, "tfctx forget") {
		return err
	}
	return problem.New("%w", err).Try("tfctx did not write this context: write it again as it was made, or take it over with sync --adopt")
}

// Fleet probes every context, side by side.
func (c *Checker) Fleet(ctx context.Context) *Report {
	c.setUp()
	c.eks.Quiet = true
	r, reached := newReport(c.Current), 0
	for _, p := range cloud.Each(slices.Sorted(maps.Keys(c.Config.Contexts)), func(name string) *Probe { return c.probe(ctx, name, true, true) }) {
		if r.judge(p); p.Reachable {
			reached++
		}
	}
	agreement := ""
	if reached > 0 {
		agreement = fmt.Sprintf("%d of %d contexts can be reached", reached, len(r.Contexts))
	}
	r.conclude(agreement)
	return r
}
