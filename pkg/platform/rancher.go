package platform

import (
	"errors"
	"fmt"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

var (
	// rancherServer has two groups: Rancher's host with its port, and the cluster's ID.
	rancherServer = pattern(`https://((?:[A-Za-z0-9][A-Za-z0-9.-]*|\[[0-9A-Fa-f:]+\])(?::\d+)?)/k8s/clusters/(local|c-[a-z0-9-]+)/?`)
	rancherName   = pattern(`[A-Za-z0-9][\w.-]{0,252}`)
)

func rancher() vendor {
	return vendor{
		platform: "rancher",
		carriers: map[string]carrier{
			"rancher2_cluster":      {kubeconfig: "kube_config", name: "name", userIsHandle: true},
			"rancher2_cluster_sync": {kubeconfig: "kube_config", userIsHandle: true},
			"rancher2_cluster_v2":   {kubeconfig: "kube_config", name: "name", userIsHandle: true},
		},
		// Anyone can run Rancher, on any host.
		ownsHost:  func(string) bool { return false },
		login:     rancherLogin,
		recognise: recogniseRancher,
		console:   rancherConsole,
	}
}

// rancherLogin takes the host that is told the user's password from the context's
// server, and never from a command in state. So to trust the one is to trust the other.
func rancherLogin(s cluster.Sighting) (*api.AuthInfo, error) {
	m := rancherServer().FindStringSubmatch(s.Endpoints.Default)
	if m == nil {
		return nil, errors.New("its server is not of the form https://HOST/k8s/clusters/ID, so Rancher's host is not known")
	}
	if !rancherName().MatchString(s.Access.Handle) {
		return nil, fmt.Errorf("%.120q is not the name of a Rancher cluster", s.Access.Handle)
	}
	// Despite its name, --user only says under which key the token is cached.
	args := []string{"token", "--server=" + m[1], "--user=" + s.Access.Handle}
	return execUser("Install the Rancher CLI: https://github.com/rancher/cli", "rancher", args...), nil
}

func recogniseRancher(c command) (Recognised, bool) {
	words, fits := c.operands([]string{"token"}, "--server", "--user", "--cluster")
	if c.program() != "rancher" || !fits || len(words) > 0 {
		return Recognised{}, false
	}
	return Recognised{Access: cluster.Access{Handle: c.flag("--user")}, Prompts: true}, true
}

func rancherConsole(server string) string {
	m := rancherServer().FindStringSubmatch(server)
	if m == nil {
		return ""
	}
	return "https://" + m[1] + "/dashboard/c/" + m[2] + "/explorer"
}
