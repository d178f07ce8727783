package platform

import (
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// vendor describes a platform whose resources hold a kubeconfig, and whose own
// program can log in where that kubeconfig's credentials would expire. Unlike a
// [cloud] it gives its clusters no cloud address. Each has a file.
type vendor struct {
	platform cluster.Platform
	// carriers has an entry for each resource type.
	carriers map[string]carrier
	// ownsHost reports whether a host name is sure to be the vendor's.
	ownsHost func(string) bool
	// login refuses a sighting that breaks the vendor's grammar.
	login func(cluster.Sighting) (*api.AuthInfo, error)
	// recognise reads a login command, if it says no more than login's would.
	recognise func(command) (Recognised, bool)
	// console returns the link to the page of the cluster at a server, or "" if that tells too little.
	console func(server string) string
}

func vendors() []vendor { return []vendor{digitalOcean(), oracle(), rancher()} }

func vendorOf(p cluster.Platform) (vendor, bool) {
	for _, v := range vendors() {
		if v.platform == p {
			return v, true
		}
	}
	return vendor{}, false
}

// carrierLogin returns the user for a cluster that is in no [cloud]. The credentials in
// state come first, since they need no program and no trust in the server.
func carrierLogin(s cluster.Sighting, o Options) (*api.AuthInfo, error) {
	v, hasProgram := vendorOf(s.Platform)
	hasCredentials := s.Access.User.Usable() || s.Access.Admin.Usable()
	if !hasProgram || hasCredentials && !o.Vendor {
		return inline(s.Access.User, s.Access.Admin)
	}
	user, err := v.login(s)
	if err != nil && hasCredentials {
		return nil, problem.New("%w", err).Try("use the credentials in its state with --auth builtin")
	}
	return user, err
}

// checkCarrier returns what keeps a cluster that is in no [cloud] from having any login.
func checkCarrier(s cluster.Sighting) error {
	if s.Access.Handle == "" {
		_, err := inline(s.Access.User, s.Access.Admin)
		return err
	}
	_, err := carrierLogin(s, Options{})
	return err
}

func recogniseVendor(c command) (Recognised, bool) {
	for _, v := range vendors() {
		if r, ok := v.recognise(c); ok {
			r.Platform = v.platform
			r.Options.Vendor = true
			return r, true
		}
	}
	return Recognised{}, false
}

// operands returns the words that follow a subcommand, apart from some flags and their
// values. It returns false for another subcommand, and for any other flag: that
// may choose an account, which our own command would not follow.
func (c command) operands(subcommand []string, flags ...string) ([]string, bool) {
	if len(c.Args) < len(subcommand) || !slices.Equal(c.Args[:len(subcommand)], subcommand) {
		return nil, false
	}
	var words []string
	for i := len(subcommand); i < len(c.Args); i++ {
		name, _, hasValue := strings.Cut(c.Args[i], "=")
		switch {
		case !strings.HasPrefix(name, "-"):
			words = append(words, c.Args[i])
		case !slices.Contains(flags, name):
			return nil, false
		case !hasValue:
			i++ // The next argument is the flag's value.
		}
	}
	return words, true
}
