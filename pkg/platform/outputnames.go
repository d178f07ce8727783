package platform

import (
	"slices"
	"strings"
	"unicode"
)

// role is what an output holds, going by its name.
type role int

const (
	roleNone role = iota
	roleServer
	rolePublic
	rolePrivate
	roleDNS
	roleCA
	roleID
	roleClusterID // a cluster_id that is no cloud address
	roleName
	roleRegion
	roleProject
	roleToken
	roleCertificate
	roleKey
)

// outputName is a name such as dev_cluster_ca_certificate, taken apart.
type outputName struct {
	role role
	// label holds the words that tell one cluster from another: "dev".
	label []string
	words []string
}

func (n outputName) has(words ...string) bool { return hasAny(n.words, words...) }

func hasAny(words []string, wanted ...string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return slices.Contains(wanted, w) })
}

// vocabulary returns the role that a word gives a name, and the words that
// may go with it in saying so.
func vocabulary(word string, words []string) (role, string) {
	const server = "endpoint host hostname server fqdn url address ip public private dns"
	const certificate = "ca certificate cert authority client server"
	client := slices.Contains(words, "client")
	switch word {
	case "endpoint", "host", "hostname", "server", "fqdn", "url":
		switch {
		case slices.Contains(words, "dns"):
			return roleDNS, server
		case slices.Contains(words, "private"):
			return rolePrivate, server
		case slices.Contains(words, "public"):
			return rolePublic, server
		}
		return roleServer, server
	case "ca", "authority", "certificate", "cert":
		if client && !slices.Contains(words, "ca") {
			return roleCertificate, certificate
		}
		return roleCA, certificate
	case "key":
		if client {
			return roleKey, "client key"
		}
	case "token", "password":
		return roleToken, "token password access auth bearer"
	case "id", "arn", "project":
		if slices.Contains(words, "project") {
			return roleProject, "project id gcp google"
		}
		return roleID, "id arn resource"
	case "name":
		return roleName, "name"
	case "region", "location", "zone":
		return roleRegion, "region location zone aws gcp google azure"
	}
	return roleNone, ""
}

// isFiller reports whether a word says nothing about which cluster is meant.
func isFiller(word string) bool {
	switch word {
	case "cluster", "kubernetes", "k8s", "kube", "api", "master", "control", "plane", "admin",
		"data", "base64", "b64", "pem", "raw", "decoded", "encoded", "kubeconfig", "config":
		return true
	}
	return false
}

// parseOutputName gives a name the role of its last telling word, so that
// ca_prod_endpoint is an endpoint.
func parseOutputName(name string) outputName {
	n := outputName{words: splitWords(name)}
	var own string
	for _, word := range slices.Backward(n.words) {
		n.role, own = vocabulary(word, n.words)
		if n.role != roleNone {
			break
		}
	}
	ownWords := strings.Fields(own)
	for _, word := range n.words {
		if !isFiller(word) && !slices.Contains(ownWords, word) {
			n.label = append(n.label, word)
		}
	}
	return n
}

// splitWords splits snake, kebab and camel case into lower-case words, and
// makes the ones that we know singular.
func splitWords(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		previous = r
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			r = ' '
		}
		spaced.WriteRune(unicode.ToLower(r))
	}
	words := strings.Fields(spaced.String())
	for i, word := range words {
		singular := strings.TrimSuffix(word, "s")
		if known, _ := vocabulary(singular, words); known != roleNone || isFiller(singular) {
			words[i] = singular
		}
	}
	return words
}

func isCloudWord(word string) bool { return word == "eks" || word == "aks" || word == "gke" }

func saysKubernetes(words []string) bool {
	return hasAny(words, "eks", "aks", "gke", "kubernetes", "k8s", "kube", "kubeconfig")
}

// saysOtherService reports whether words name something else that has an
// endpoint, a CA and perhaps "cluster" in its name.
func saysOtherService(words []string) bool {
	return hasAny(words, "db", "database", "rds", "aurora", "docdb", "sql", "cloudsql", "alloydb", "mysql", "postgres", "postgresql",
		"redis", "cache", "elasticache", "mongo", "mongodb", "kafka", "msk", "opensearch", "elasticsearch", "etcd", "vault", "consul", "nomad")
}

// isDatabaseHost knows the managed databases that come with a CA and a
// password, and that their vendors call clusters.
func isDatabaseHost(host string) bool {
	labels := strings.Split(host, ".")
	return hasAny(labels[1:], "db", "database", "mongo", "mongodb", "linodedb", "vultrdb", "aivencloud", "cockroachlabs")
}
