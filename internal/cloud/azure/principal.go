package azure

import (
	"context"
	"crypto/x509"
	"encoding/base64"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"software.sslmate.com/src/go-pkcs12"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// Principal is a login as Terraform is told of one. Its ways to log in are listed
// in Terraform's order, and the first that is complete is the only one tried.
type Principal struct {
	Tenant   string
	ClientID Setting

	// Certificate is a PKCS #12 bundle. Its text is in base64, and its file is not.
	Certificate         Setting
	CertificatePassword string
	Secret              Setting
	// Assertion is an OIDC token, and Pipeline is where to ask for one.
	Assertion Setting
	Pipeline  Pipeline

	UseManagedIdentity bool
	// IdentityEndpoint stands in for the machine's metadata service.
	IdentityEndpoint string

	// AvoidAz keeps az from being the last resort.
	AvoidAz bool
}

// Setting is given as text or in a file, which is read only when it is needed.
type Setting struct{ Text, File string }

func (s Setting) isSet() bool { return s != Setting{} }

// read returns the setting's value. what names it in an error.
func (s Setting) read(what string) (string, error) {
	text := strings.TrimSpace(s.Text)
	if s.File == "" {
		return text, nil
	}
	content, err := files.ReadText(s.File)
	if err != nil {
		return "", unreadable(what, s.File, err)
	}
	inFile := strings.TrimSpace(string(content))
	if text != "" && text != inFile {
		return "", problem.New("its %s is given twice, and %s has another", what, s.File).Try("give one of the two")
	}
	return inFile, nil
}

func unreadable(what, path string, err error) error {
	return problem.New("the file of its %s, %s, cannot be read: %w", what, path, problem.OS(err)).Try(checkSettings)
}

const checkSettings = "check the backend's settings, and the ARM_ variables"

// IsServicePrincipal reports whether p has all that it takes to log in as one.
func (p Principal) IsServicePrincipal() bool {
	return p.Tenant != "" && p.ClientID.isSet() && (p.hasOwnProof() || p.Pipeline.isSet())
}

// AsksPipeline reports whether logging in would send the pipeline's token to its URL.
func (p Principal) AsksPipeline() bool { return p.IsServicePrincipal() && !p.hasOwnProof() }

func (p Principal) hasOwnProof() bool {
	return p.Certificate.isSet() || p.Secret.isSet() || p.Assertion.isSet()
}

// clientID refuses a file that holds anything but an ID. A checkout can name any
// file, and Entra ID repeats a wrong ID in its error and in the tenant's log.
func (p Principal) clientID() (string, error) {
	id, err := p.ClientID.read("client ID")
	if err == nil && p.ClientID.File != "" && !isGUID(id) {
		return "", problem.New("%s does not hold a client ID", p.ClientID.File).Try(checkSettings)
	}
	return id, err
}

// credential returns that of a service principal.
func (p Principal) credential(ctx context.Context, options azcore.ClientOptions) (azcore.TokenCredential, error) {
	clientID, err := p.clientID()
	if err != nil {
		return nil, err
	}
	switch {
	case p.Certificate.isSet():
		return p.certificateCredential(clientID, options)
	case p.Secret.isSet():
		secret, err := p.Secret.read("client secret")
		if err != nil {
			return nil, err
		}
		return azidentity.NewClientSecretCredential(p.Tenant, clientID, secret, &azidentity.ClientSecretCredentialOptions{ClientOptions: options})
	default:
		assertion, err := p.assertion(ctx)
		if err != nil {
			return nil, err
		}
		give := func(context.Context) (string, error) { return assertion, nil }
		return azidentity.NewClientAssertionCredential(p.Tenant, clientID, give, &azidentity.ClientAssertionCredentialOptions{ClientOptions: options})
	}
}

func (p Principal) assertion(ctx context.Context) (string, error) {
	if p.Assertion.isSet() {
		return p.Assertion.read("OIDC token")
	}
	return p.Pipeline.fetchToken(ctx)
}

// certificateCredential does not use the SDK's parser, which cannot read what OpenSSL 3 writes.
func (p Principal) certificateCredential(clientID string, options azcore.ClientOptions) (azcore.TokenCredential, error) {
	bundle, err := p.certificateBundle()
	if err != nil {
		return nil, err
	}
	key, certificate, _, err := pkcs12.DecodeChain(bundle, p.CertificatePassword)
	if err != nil {
		return nil, problem.New("its client certificate is not a PKCS #12 bundle, or has another password").Try(checkSettings)
	}
	return azidentity.NewClientCertificateCredential(p.Tenant, clientID, []*x509.Certificate{certificate}, key,
		&azidentity.ClientCertificateCredentialOptions{ClientOptions: options})
}

func (p Principal) certificateBundle() ([]byte, error) {
	if p.Certificate.Text != "" {
		bundle, err := base64.StdEncoding.DecodeString(p.Certificate.Text)
		if err != nil {
			return nil, problem.New("its client certificate is not in base64").Try(checkSettings)
		}
		return bundle, nil
	}
	// A bundle never starts with a byte order mark, so its bytes come back as they are.
	bundle, err := files.ReadText(p.Certificate.File)
	if err != nil {
		return nil, unreadable("client certificate", p.Certificate.File, err)
	}
	return bundle, nil
}
