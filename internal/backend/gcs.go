package backend

import (
	"cmp"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/cloud/google"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

func (l *Logins) newGCS(c Config, t *trust) (store, error) {
	b := google.Bucket{Logins: &l.google, Name: c.text("bucket")}
	if err := c.need("bucket", b.Name); err != nil {
		return nil, err
	}
	token, file := c.get("access_token", "GOOGLE_OAUTH_ACCESS_TOKEN"), c.get("credentials", "GOOGLE_BACKEND_CREDENTIALS", "GOOGLE_CREDENTIALS")
	b.Source = google.Source{
		AccessToken: token.text, Own: file.from == fromUser,
		Impersonate: c.text("impersonate_service_account", "GOOGLE_BACKEND_IMPERSONATE_SERVICE_ACCOUNT", "GOOGLE_IMPERSONATE_SERVICE_ACCOUNT"),
	}
	for _, delegate := range c.list("impersonate_service_account_delegates") {
		b.Source.Delegates += delegate.text + " "
	}
	file = c.content(file)
	b.Source.Credentials = file.text
	if token.text == "" && file.text != "" && !strings.HasPrefix(strings.TrimSpace(file.text), "{") {
		return nil, problem.New("its Google credentials are neither JSON nor a file that is here").Try("pass --backend-config credentials=FILE")
	}
	secret := c.content(c.get("encryption_key", "GOOGLE_ENCRYPTION_KEY"))
	var err error
	b.CustomerKey, err = customerKey(secret.text)
	if err != nil {
		return nil, err
	}
	endpoint, err := t.admit(c.get("storage_custom_endpoint", "GOOGLE_BACKEND_STORAGE_CUSTOM_ENDPOINT", "GOOGLE_STORAGE_CUSTOM_ENDPOINT"),
		secret, cmp.Or(token, file, ambient()))
	if err != nil {
		return nil, err
	}
	b.Endpoint = endpoint.String()

	const suffix = ".tfstate"
	prefix := strings.TrimLeft(strings.TrimSuffix(c.text("prefix"), "/")+"/", "/")
	object := cmp.Or(c.text(objectKey), prefix+tfconfig.DefaultWorkspace+suffix)
	return bucket{Bucket: b, object: object, prefix: prefix, suffix: suffix, base: "gs://" + b.Name, endpoint: endpoint}, nil
}

// objectKey is how a gs URL names its object. No backend block can have it.
const objectKey = "the object"

// content reads a setting that may be the path of a file, which is then the user's.
func (c Config) content(given setting) setting {
	if text, err := files.ReadText(c.path(given.text)); err == nil {
		return setting{string(text), fromUser}
	}
	return given
}
