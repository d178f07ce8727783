package tunnel

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/naming"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// Tunnel is the local port that one context needs, and what it leads to.
type Tunnel struct {
	Context string
	// Address is "" for a context that needs no port.
	Address string
	// Digest names the command among those that the user's settings have had. It is "" if there is none.
	Digest string

	// Server is the cluster's own URL, and Profile that of the context's AWS login.
	Server   string
	Identity cluster.Identity
	Profile  string
}

// fields returns what a command's templates can use.
func (t Tunnel) fields() map[string]string {
	_, port, _ := net.SplitHostPort(t.Address)
	server, err := url.Parse(t.Server)
	if err != nil {
		server = &url.URL{}
	}
	return map[string]string{
		"Host": server.Hostname(), "RemotePort": cmp.Or(server.Port(), "443"), "Port": port,
		"Name": t.Identity.Name, "Region": t.Identity.Region, "Account": t.Identity.Account, "Group": t.Identity.Group,
		"Profile": t.Profile,
	}
}

// safeFields leaves out each value that a program could take for a flag, or for more than one value.
func (t Tunnel) safeFields() map[string]string {
	word := regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)
	fields := t.fields()
	ip, _ := netip.ParseAddr(fields["Host"])
	maps.DeleteFunc(fields, func(_, value string) bool { return !word.MatchString(value) })
	if ip.Is6() && ip.Zone() == "" {
		fields["Host"] = "[" + ip.String() + "]"
	}
	return fields
}

// CheckArgument tries out the template of one argument.
func CheckArgument(template string) error {
	fields := Tunnel{}.fields()
	for name := range fields {
		fields[name] = strings.Repeat("x", 40)
	}
	if _, err := naming.Fill(template, fields); err != nil {
		return problem.New("%w", err).Try("the fields are .Host .RemotePort .Port .Name .Region .Account .Group .Profile")
	}
	return nil
}

// Fill returns a command with the tunnel's values in it. The program's name is never a template.
func (t Tunnel) Fill(templates []string) ([]string, error) {
	fields := t.safeFields()
	command := []string{templates[0]}
	for i, template := range templates[1:] {
		argument, err := naming.Fill(template, fields)
		hasBecomeFlag := strings.HasPrefix(argument, "-") && !strings.HasPrefix(template, "-")
		if err != nil || hasBecomeFlag {
			what := fmt.Sprintf("argument %d of the tunnel of %q", i+1, t.Context)
			return nil, problem.New("%s needs a value that the cluster lacks, or that is not one plain word", what).
				Try("write that value out in the rule, and sync again")
		}
		command = append(command, argument)
	}
	return command, nil
}

// Quote returns a command as a line for a POSIX shell.
func Quote(command []string) string {
	var words []string
	for _, argument := range command {
		words = append(words, plain.Shell(argument))
	}
	return strings.Join(words, " ")
}
