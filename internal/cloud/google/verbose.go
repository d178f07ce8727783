package google

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/verbose"
)

// recordGcloud logs whose token gcloud was asked for.
func (r TokenRequest) recordGcloud(ctx context.Context, started time.Time, err error) {
	log := verbose.From(ctx)
	if log == nil {
		return
	}
	// gcloud prefers either file to its account.
	file := cmp.Or(property("auth", "access_token_file"), property("auth", "credential_file_override"))
	if file != "" && !files.Exists(file) {
		// The setting may hold the key or the token itself, by mistake.
		file = "that is missing"
	}
	account := cmp.Or(r.Account, property("core", "account"))
	who := cmp.Or(verbose.Labelled("file", file), verbose.Labelled("account", account))
	impersonated := cmp.Or(r.Impersonate, property("auth", "impersonate_service_account"))
	log.Record(verbose.Identity, started, "Google login of gcloud", who, verbose.Labelled("acting as", impersonated), verbose.Outcome(err))
}

// recordCredentials logs a login by a credentials file, with its account if it names one.
func recordCredentials(ctx context.Context, started time.Time, what string, content []byte, err error) {
	log := verbose.From(ctx)
	if log == nil {
		return
	}
	var file struct {
		ServiceAccount string `json:"client_email"`
		Account        string
	}
	_ = json.Unmarshal(content, &file) // A machine's own credentials have no file.
	log.Record(verbose.Identity, started, what, verbose.Labelled("account", cmp.Or(file.ServiceAccount, file.Account)), verbose.Outcome(err))
}
