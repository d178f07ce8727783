package upkeep

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/wrapper"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// execExtension is the one extension that kubectl acts on: it passes it to the login command.
const execExtension = "client.authentication.k8s.io/exec"

// makePortable frees a context's entries from this machine, and returns what the user should know of that.
func makePortable(c content) (notes []string, err error) {
	// Extensions are tools' notes to themselves. Ours name directories and states.
	c.context.Extensions = nil
	maps.DeleteFunc(c.cluster.Extensions, func(name string, _ runtime.Object) bool { return name != execExtension })
	if err := inlineCA(c.cluster); err != nil {
		return nil, err
	}
	if c.user == nil {
		return nil, nil
	}

	c.user.Extensions = nil
	if err := inlineCredentials(c.user); err != nil {
		return nil, err
	}
	if c.user.Exec != nil {
		notes = makeCommandPortable(c.user.Exec)
	}
	if c.user.AuthProvider != nil {
		err = makeProviderPortable(c.user.AuthProvider.Config)
	}
	return notes, err
}

// inline replaces a path, if there is one, by the content of its file.
func inline(path *string, data *[]byte) error {
	if *path == "" {
		return nil
	}
	text, err := files.ReadText(*path)
	if err != nil {
		return problem.New("cannot read %s: %w", *path, problem.OS(err)).Try("bring the file back, or mend the entry that names it")
	}
	*data = text
	*path = ""
	return nil
}

func inlineCA(cluster *api.Cluster) error {
	if err := inline(&cluster.CertificateAuthority, &cluster.CertificateAuthorityData); err != nil {
		return err
	}
	if !hasPrivateKey(cluster.CertificateAuthorityData) {
		return nil
	}
	// The CA's own key may share its file, and no reader of the export needs it.
	certificates, err := platform.Certificates(cluster.CertificateAuthorityData)
	cluster.CertificateAuthorityData = certificates
	return err
}

func inlineCredentials(user *api.AuthInfo) error {
	// As for kubectl, a token's file comes before a token that is written out.
	token := []byte(user.Token)
	err := errors.Join(
		inline(&user.ClientCertificate, &user.ClientCertificateData),
		inline(&user.ClientKey, &user.ClientKeyData),
		inline(&user.TokenFile, &token),
	)
	user.Token = string(bytes.TrimSpace(token))
	return err
}

func makeCommandPortable(exec *api.ExecConfig) (notes []string) {
	if filepath.IsAbs(exec.Command) {
		exec.Command = filepath.Base(exec.Command)
		notes = append(notes, fmt.Sprintf("the login runs %s, now without its directory, so that has to be on PATH", exec.Command))
	}
	var portable []api.ExecEnvVar
	for _, variable := range exec.Env {
		if isLocalPath(variable.Value) {
			notes = append(notes, fmt.Sprintf("the login's %s is a path on this machine, and was left out", variable.Name))
		} else {
			portable = append(portable, variable)
		}
	}
	exec.Env = portable

	// Without one of its arguments a command means something else, so these stay.
	if slices.ContainsFunc(exec.Args, hasLocalPath) {
		notes = append(notes, "an argument of the login is a path on this machine; change it for the other one")
	}
	login, _ := platform.Recognise(exec)
	_, ofWrapper := wrapper.FindProfile(login.Wrapper)
	if profile := cmp.Or(login.Options.AWSProfile, ofWrapper); profile != "" {
		notes = append(notes, fmt.Sprintf("the login needs an AWS profile named %q", profile))
	}
	return notes
}

// makeProviderPortable deals with the two paths that the oidc and gcp providers have.
func makeProviderPortable(settings map[string]string) error {
	const program, caFile = "cmd-path", "idp-certificate-authority"
	if filepath.IsAbs(settings[program]) {
		settings[program] = filepath.Base(settings[program])
	}
	path := settings[caFile]
	if path == "" {
		return nil
	}
	issuer := &api.Cluster{CertificateAuthority: path}
	if err := inlineCA(issuer); err != nil {
		return err
	}
	delete(settings, caFile)
	settings[caFile+"-data"] = base64.StdEncoding.EncodeToString(issuer.CertificateAuthorityData)
	return nil
}

func hasLocalPath(arg string) bool {
	_, value, _ := strings.Cut(arg, "=")
	return isLocalPath(arg) || isLocalPath(value)
}

func isLocalPath(text string) bool {
	startsWith := func(start string) bool { return strings.HasPrefix(filepath.ToSlash(text), start) }
	return filepath.IsAbs(text) || slices.ContainsFunc([]string{"~/", "./", "../"}, startsWith)
}
