package backend

import (
	"cmp"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/cloud/google"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

func (l *Logins) newGCS(s settings, t *trust) (store, error) {
	b := google.Bucket{Logins: &l.google, Name: s.text("bucket")}
	if err := s.need("bucket", b.Name); err != nil {
		return nil, err
	}
	token, file := s.get("access_token", "GOOGLE_OAUTH_ACCESS_TOKEN"), s.get("credentials", "GOOGLE_BACKEND_CREDENTIALS", "GOOGLE_CREDENTIALS")
	b.Source = google.Source{
		AccessToken: token.text, Own: file.from == fromUser,
		Impersonate: s.text("impersonate_service_account", "GOOGLE_BACKEND_IMPERSONATE_SERVICE_ACCOUNT", "GOOGLE_IMPERSONATE_SERVICE_ACCOUNT"),
	}
	for _, delegate := range s.list("impersonate_service_account_delegates") {
		b.Source.Delegates += delegate.text + " "
	}
	file = s.content(file)
	if b.Source.Credentials = file.text; token.text == "" && file.text != "" && !strings.HasPrefix(strings.TrimSpace(file.text), "{") {
		return nil, problem.New("its Google credentials are neither JSON nor a file that is here").Try("pass --backend-config credentials=FILE")
	}
	secret := s.content(s.get("encryption_key", "GOOGLE_ENCRYPTION_KEY"))
	var err error
	if b.CustomerKey, err = customerKey(secret.text); err != nil {
		return nil, err
	}
	endpoint, err := t.admit(s.get("storage_custom_endpoint", "GOOGLE_BACKEND_STORAGE_CUSTOM_ENDPOINT", "GOOGLE_STORAGE_CUSTOM_ENDPOINT"),
		secret, cmp.Or(token, file, ambient()))
	if err != nil {
		return nil, err
	}
	b.Endpoint = endpoint.String()

	const suffix = ".tfstate"
	prefix := strings.TrimLeft(strings.TrimSuffix(s.text("prefix"), "/")+"/", "/")
	return bucket{b, cmp.Or(s.text(objectKey), prefix+tfconfig.DefaultWorkspace+suffix), prefix, suffix, "gs://" + b.Name, endpoint}, nil
}

// objectKey is how a gs URL names its object. No backend block can have it.
const objectKey = "the object"

// content reads a setting that may be the path of a file, which is then the user's.
func (s settings) content(given setting) setting {
	if text, err := files.ReadText(s.path(given.text)); err == nil {
		return setting{string(text), fromUser}
	}
	return given
}
