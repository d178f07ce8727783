package aws

import (
	"context"
	"errors"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/service/sts/types"
	"github.com/aws/smithy-go"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tokencache"
)

// Person is who can be asked for an MFA code.
type Person interface {
	// Ask returns the line that answers a question.
	Ask(question string) (string, error)
	// Await shows why nothing happens while wait runs. Its context ends when the person gives up.
	Await(reason string, wait func(context.Context))
}

// MFA is shared by all the logins of one command, so that it asks once.
type MFA struct {
	// Dir returns the directory in which sessions are kept.
	Dir func() string
	// Person is nil if there is no terminal.
	Person Person

	// turn lets one login at a time ask.
	turn sync.Mutex
	// roles has the sessions of roles, and users those that a code has given to a key itself.
	// The second kind could assume any role, and so is never written down.
	roles, users cloud.Memo[string, *types.Credentials]
}

type mfaKey struct{}

// WithMFA lets the logins that are made with ctx assume roles that take a code.
func WithMFA(ctx context.Context, m *MFA) context.Context { return context.WithValue(ctx, mfaKey{}, m) }

// MFAError is the failure of a role that takes a code.
type MFAError struct{ error }

func (e MFAError) Unwrap() error { return e.error }

// takeTurn waits until no other login, in any process, is asking for a device's code.
func (m *MFA) takeTurn(device string) (release func(), err error) {
	m.turn.Lock()
	path := filepath.Clean(m.Dir()) + "-" + cloud.IdentityKey([]string{device}, nil, nil) + ".lock"
	unlock, isBusy := tokencache.TryHold(path)
	if isBusy {
		m.Person.Await("waiting for the MFA code that another command is asking for", func(ctx context.Context) {
			unlock = tokencache.Hold(ctx, path)
			err = context.Cause(ctx)
		})
	}
	return func() {
		unlock()
		m.turn.Unlock()
	}, err
}

// withCode asks for a device's code, and makes a call with it. No error has the code in it.
func (m *MFA) withCode(device string, call func(code *string) (*types.Credentials, error)) (*types.Credentials, error) {
	const again = "try again with the device's next code"
	answer, err := m.Person.Ask("MFA code for " + device + ":")
	if err != nil {
		return nil, problem.New("no MFA code was given: %w", err).Try(again)
	}
	// Authenticators show the digits in two groups.
	code := strings.Join(strings.Fields(answer), "")
	if !regexp.MustCompile(`^[0-9]{6}$`).MatchString(code) {
		return nil, problem.New("an MFA code has six digits").Try(again)
	}

	session, err := call(&code)
	if err == nil {
		return session, nil
	}
	// A refusal may quote the request.
	reason := strings.ReplaceAll(brief(err).Error(), code, "******")
	refusal, isRefusal := errors.AsType[smithy.APIError](err)
	if isRefusal && strings.Contains(refusal.ErrorMessage(), "MultiFactorAuthentication") {
		return nil, problem.New("AWS has refused the MFA code for %s: %s", device, reason).Try(again + ", as each works only once; if it lasts, check mfa_serial")
	}
	return nil, errors.New(reason)
}
