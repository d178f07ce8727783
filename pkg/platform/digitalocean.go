package platform

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

func digitalOcean() vendor {
	return vendor{
		platform: "digitalocean",
		carriers: map[string]carrier{
			"digitalocean_kubernetes_cluster": {kubeconfig: "kube_config.0.raw_config", name: "name", expires: "kube_config.0.expires_at", handle: "id"},
		},
		ownsHost:  func(host string) bool { return digitalOceanID(host) != "" },
		login:     digitalOceanLogin,
		recognise: recogniseDigitalOcean,
		console:   digitalOceanConsole,
	}
}

// digitalOceanID returns the ID of the cluster at a host, or "" if the host is not DigitalOcean's.
func digitalOceanID(host string) string {
	id, isOwn := strings.CutSuffix(host, ".k8s.ondigitalocean.com")
	if !isOwn || !uuid().MatchString(id) {
		return ""
	}
	return id
}

func doctlSubcommand() []string {
	return []string{"kubernetes", "cluster", "kubeconfig", "exec-credential"}
}

// digitalOceanLogin names no account, since state does not tell it. doctl uses its current one.
func digitalOceanLogin(s cluster.Sighting) (*api.AuthInfo, error) {
	id := s.Access.Handle
	if !uuid().MatchString(id) {
		return nil, fmt.Errorf("%.120q is not the ID of a DigitalOcean cluster", id)
	}
	idOfServer := digitalOceanID(hostname(s.Endpoints.Default))
	if idOfServer != "" && !strings.EqualFold(idOfServer, id) {
		return nil, errors.New("its ID and its server are those of two different clusters")
	}
	args := append(doctlSubcommand(), "--version=v1beta1", id)
	return execUser("Install doctl: https://docs.digitalocean.com/reference/doctl/", "doctl", args...), nil
}

func recogniseDigitalOcean(c command) (Recognised, bool) {
	words, fits := c.operands(doctlSubcommand(), "--version")
	if c.program() != "doctl" || !fits || len(words) != 1 {
		return Recognised{}, false
	}
	return Recognised{Access: cluster.Access{Handle: words[0]}}, true
}

func digitalOceanConsole(server string) string {
	id := digitalOceanID(hostname(server))
	if id == "" {
		return ""
	}
	return "https://cloud.digitalocean.com/kubernetes/clusters/" + id
}
