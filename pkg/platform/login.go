package platform

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// Endpoint selects among a GKE cluster's endpoints.
type Endpoint string

// The endpoints. With none chosen, the cluster's default is used.
const (
	Public  Endpoint = "public"
	Private Endpoint = "private"
	DNS     Endpoint = "dns"
	// Gateway is Connect Gateway, for a cluster that is in a fleet.
	Gateway Endpoint = "gateway"
)

// Options are a user's choices of login and endpoint. Most concern one cloud.
type Options struct {
	AWSProfile string
	AWSRoleARN string
	// AzureLogin is kubelogin's mode, one of [AzureLogins].
	AzureLogin string
	// AzureOwnTenant leaves the cluster's tenant out of kubelogin's azurecli mode. It is for
	// an az that is signed in by managed identity or in Cloud Shell, which refuses any tenant.
	AzureOwnTenant bool
	// Admin asks for an AKS cluster's admin credentials.
	Admin    bool
	Endpoint Endpoint
	// Vendor logs in through the vendor's program where the state has credentials too,
	// as it has for DigitalOcean and Rancher.
	Vendor bool
	// Builtin logs in through "kubectl-tfctx token" and not the vendor's program.
	Builtin bool
	// GCPAccount is the gcloud account that logs in, and GCPImpersonate the service account that it acts as.
	GCPAccount, GCPImpersonate string
}

// For returns the options that concern a platform.
func (o Options) For(p cluster.Platform) Options {
	if c, ok := cloudOf(p); ok {
		kept := c.options(o)
		kept.Builtin = o.Builtin
		return kept
	}
	_, hasProgram := vendorOf(p)
	return Options{Vendor: o.Vendor && hasProgram}
}

// Check refuses options that cannot go into a login command.
func (o Options) Check() error {
	switch {
	case o.AWSProfile != "" && !awsProfile().MatchString(o.AWSProfile):
		return fmt.Errorf("%q is not an AWS profile name", o.AWSProfile)
	case o.AWSRoleARN != "" && !awsRole().MatchString(o.AWSRoleARN):
		return fmt.Errorf("%q is not a role's ARN, such as arn:aws:iam::123456789012:role/deploy", o.AWSRoleARN)
	case o.GCPAccount != "" && !gcpAccount().MatchString(o.GCPAccount):
		return fmt.Errorf("%q is not a Google account, such as ana@example.com", o.GCPAccount)
	case o.GCPImpersonate != "" && !gcpAccountChain().MatchString(o.GCPImpersonate):
		return fmt.Errorf("%q is not a service account, such as deploy@PROJECT.iam.gserviceaccount.com", o.GCPImpersonate)
	case o.AzureLogin != "" && !slices.Contains(AzureLogins(), o.AzureLogin):
		return fmt.Errorf("%q is not an Azure login mode: use %s", o.AzureLogin, problem.Choices(AzureLogins()))
	case !slices.Contains([]Endpoint{"", Public, Private, DNS, Gateway}, o.Endpoint):
		return fmt.Errorf("%q is not an endpoint: use public, private, dns or gateway", o.Endpoint)
	default:
		return nil
	}
}

// Server returns the URL by which to reach a sighted cluster.
func Server(s cluster.Sighting, o Options) (string, error) {
	choice := o.For(s.Platform).Endpoint
	if choice == Gateway {
		return gatewayServer(s)
	}
	server := map[Endpoint]string{
		"": s.Endpoints.Default, Public: s.Endpoints.Public, Private: s.Endpoints.Private, DNS: s.Endpoints.DNS,
	}[choice]
	if server == "" || choice != DNS && choice != "" && len(s.CA) == 0 {
		return "", problem.New("it has no %s endpoint", choice).Try("choose another with --endpoint, or its default with --endpoint auto")
	}
	// A closed endpoint that is the only one is still written, as gcloud writes it.
	if choice == DNS && s.Access.DNSIsClosed && server != s.Endpoints.Default {
		return "", problem.New("its dns endpoint does not allow external traffic").
			Try("set allow_external_traffic = true in its dns_endpoint_config, or use its default with --endpoint auto")
	}
	return server, nil
}

// Login returns the kubeconfig user that logs in to a sighted cluster. Before
// pairing one that runs a program with a server, ask [Trusts].
func Login(s cluster.Sighting, o Options) (*api.AuthInfo, error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	c, ok := cloudOf(s.Platform)
	if !ok {
		return carrierLogin(s, o)
	}
	if err := c.check(s); err != nil {
		return nil, err
	}
	return c.login(s, o)
}

// Trusts reports whether a platform's login may be sent to a server: over
// HTTPS, to one of the cloud's own hosts or to loopback. GKE serves on bare IP
// addresses, so for it any address passes.
func Trusts(p cluster.Platform, server string) bool {
	c, isCloud := cloudOf(p)
	v, isVendor := vendorOf(p)
	if !isCloud && !isVendor || !strings.HasPrefix(server, "https://") {
		return false
	}
	host := hostname(server)
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback() || p == cluster.GKE
	}
	if isVendor {
		return v.ownsHost(host) || host == "localhost"
	}
	_, own := c.host(host)
	return own || host == "localhost"
}

// inline returns a user with the first usable credentials.
func inline(candidates ...cluster.Credentials) (*api.AuthInfo, error) {
	for _, c := range candidates {
		if c.Usable() {
			return &api.AuthInfo{
				Token: c.Token, Username: c.Username, Password: c.Password,
				ClientCertificateData: c.Certificate, ClientKeyData: c.Key,
			}, nil
		}
	}
	return nil, missingError{partCredentials}
}

// execUser returns a user that runs a program. v1beta1 is the one version
// that all the vendors' programs answer in.
func execUser(installHint, program string, args ...string) *api.AuthInfo {
	return &api.AuthInfo{Exec: &api.ExecConfig{
		APIVersion:      "client.authentication.k8s.io/v1beta1",
		Command:         program,
		Args:            args,
		InstallHint:     installHint,
		InteractiveMode: api.IfAvailableExecInteractiveMode,
	}}
}

// builtinProgram is ours, as krew and go install name it.
const builtinProgram = "kubectl-tfctx"

func builtinUser(p cluster.Platform, args ...string) *api.AuthInfo {
	return execUser("Install kubectl-tfctx, or sync with --auth vendor", builtinProgram, append([]string{"token", string(p)}, args...)...)
}

// isBuiltin reports whether c is our own login for a platform.
func (c command) isBuiltin(p cluster.Platform) bool {
	return c.program() == builtinProgram && len(c.Args) > 1 && c.Args[0] == "token" && c.Args[1] == string(p)
}

// Console returns the link to a cluster's page in its cloud's console, or "".
func Console(id cluster.Identity, server string) string {
	if c, ok := cloudOf(id.Platform); ok {
		return c.console(id, server)
	}
	if v, ok := vendorOf(id.Platform); ok {
		return v.console(server)
	}
	return ""
}

// Recognised is what a vendor's login command says.
type Recognised struct {
	cluster.Identity

	Options Options
	// Access holds the tenant, the Outposts ID or the handle, never credentials.
	Access cluster.Access
	// Wrapper is the program, with its arguments, that runs the login command, if one does.
	// The other fields say nothing of what it changes.
	Wrapper []string
	// Console is the link to the cluster's page, where only the login tells it.
	Console string
	// Prompts is set for a program that asks for a password whenever it has no token cached.
	Prompts bool
}

// Recognise reads the login command of a platform that has one here, whoever wrote it.
func Recognise(exec *api.ExecConfig) (Recognised, bool) {
	if r, ok := recogniseBare(exec); ok {
		return r, true
	}
	return recogniseWrapped(exec)
}

// recogniseBare reads a login command that has no wrapper.
func recogniseBare(exec *api.ExecConfig) (Recognised, bool) {
	if exec != nil {
		for _, c := range clouds() {
			if r, ok := c.recognise(command{exec}); ok {
				r.Options.Builtin = command{exec}.isBuiltin(c.platform)
				return r, true
			}
		}
		return recogniseVendor(command{exec})
	}
	return Recognised{}, false
}

// command reads the parts of a login command.
type command struct{ *api.ExecConfig }

// program is the command without its directory or extension, on any system.
func (c command) program() string {
	base := c.Command[strings.LastIndexAny(c.Command, `/\`)+1:]
	return strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(base), ".exe"), ".cmd")
}

// flag returns the last value given under any of a flag's spellings.
func (c command) flag(spellings ...string) string {
	var found string
	for i, arg := range c.Args {
		name, value, joined := strings.Cut(arg, "=")
		if !slices.Contains(spellings, name) {
			continue
		}
		if !joined && i+1 < len(c.Args) {
			value = c.Args[i+1]
		}
		found = cmp.Or(value, found)
	}
	return found
}

func (c command) env(name string) string {
	for _, v := range c.Env {
		if v.Name == name {
			return v.Value
		}
	}
	return ""
}
