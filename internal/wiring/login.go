package wiring

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/same"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// unknownWord stands in a login command for an argument that is not known.
const unknownWord = "\x00"

// Login returns what the block's login command says, as far as its arguments are
// known. It returns false if there is no command, or one that is no cloud's.
func (p *Provider) Login() (platform.Recognised, bool) { return platform.Recognise(p.loginCommand()) }

func (p *Provider) loginCommand() *api.ExecConfig {
	block := p.Given(Exec)
	command := &api.ExecConfig{Command: block.Get("command").Text()}
	for _, arg := range block.Get("args").Items() {
		command.Args = append(command.Args, cmp.Or(arg.Text(), unknownWord))
	}
	env := block.Get("env")
	for _, name := range env.Keys() {
		command.Env = append(command.Env, api.ExecEnvVar{Name: name, Value: cmp.Or(env.Get(name).Text(), unknownWord)})
	}
	return command
}

// LoginCluster returns the cluster that the block's credentials are for.
func (p *Provider) LoginCluster() Cluster {
	login, isRecognised := p.Login()
	// An EKS login names its cluster. On Outposts it has an ID in place of the name.
	if isRecognised && login.Platform == cluster.EKS && login.Name != "" && login.Access.OutpostID == "" {
		return p.clusterOfEKSLogin(login)
	}
	for _, arg := range p.Given(Exec).Get("args").Items() {
		if cmp.Or(arg.Text(), unknownWord) != login.Access.Handle {
			continue
		}
		if c := p.Wiring.ClusterBehind(arg); c.Resource != nil {
			return c
		}
	}
	for _, setting := range []Setting{Token, ClientCertificate} {
		if c := p.Wiring.ClusterBehind(p.Given(setting)); c.Resource != nil {
			return c
		}
	}
	return Cluster{}
}

func (p *Provider) clusterOfEKSLogin(login platform.Recognised) Cluster {
	name, hasFlag := flagValue(p.Given(Exec).Get("args").Items(), "--cluster-name", "--cluster-id", "-i")
	if hasFlag && login.Name == unknownWord {
		return p.Wiring.ClusterBehind(name)
	}
	if name.Sensitive {
		return Cluster{}
	}
	id := cluster.Identity{Platform: cluster.EKS, Name: login.Name, Region: strings.Trim(login.Region, unknownWord)}
	return Cluster{Facts: same.Facts{Identity: id}}
}

// flagValue returns the argument that follows the first of some flags.
func flagValue(args []tfeval.Value, flags ...string) (tfeval.Value, bool) {
	for i := 0; i+1 < len(args); i++ {
		if slices.Contains(flags, args[i].Text()) {
			return args[i+1], true
		}
	}
	return tfeval.Value{}, false
}

// CACluster returns the cluster that the block's CA comes from or, for a literal,
// belongs to. It is empty for a literal that is the CA of the provider's own cluster.
func (p *Provider) CACluster() Cluster {
	if c := p.Wiring.ClusterBehind(p.Given(CA)); c.Resource != nil {
		return c
	}
	if same.CA(p.GivenCA(), p.Cluster.CA) == same.Yes {
		return Cluster{}
	}
	return p.Wiring.clusterWithCA(p.GivenCA())
}
