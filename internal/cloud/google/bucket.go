package google

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/iamcredentials/v1"
	"google.golang.org/api/option"
	"google.golang.org/api/storage/v1"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/verbose"
)

// Source says where a bucket's credentials come from. Without any they are the
// application default ones, as for Terraform, and failing those gcloud's.
type Source struct {
	AccessToken string
	// Credentials is the content of a credentials file. Unless it is the user's
	// Own, it must be of a kind that runs no program and reads no other file.
	Credentials string
	Own         bool
	// Impersonate is a service account, and Delegates those on the way to it, with spaces between.
	Impersonate, Delegates string
}

// Logins is shared by buckets, so that each source is logged in once.
type Logins struct{ memo cloud.Memo[Source, string] }

func (s Source) token(ctx context.Context) (string, error) {
	token, err := s.baseToken(ctx)
	if err != nil || s.Impersonate == "" {
		return token, err
	}
	const accounts = "projects/-/serviceAccounts/"
	request := &iamcredentials.GenerateAccessTokenRequest{Scope: []string{storage.DevstorageReadOnlyScope}}
	for delegate := range strings.FieldsSeq(s.Delegates) {
		request.Delegates = append(request.Delegates, accounts+strings.TrimPrefix(delegate, accounts))
	}
	api, err := iamcredentials.NewService(ctx, option.WithHTTPClient(bearing(token)))
	if err != nil {
		return "", err
	}
	started := time.Now()
	reply, err := api.Projects.ServiceAccounts.GenerateAccessToken(accounts+url.PathEscape(s.Impersonate), request).Context(ctx).Do()
	verbose.From(ctx).Record(verbose.Identity, started, "Google service account "+s.Impersonate, verbose.Outcome(err))
	return cloud.Value(reply).AccessToken, explain(err, "iam.serviceAccounts.getAccessToken on "+s.Impersonate)
}

func (s Source) baseToken(ctx context.Context) (string, error) {
	if s.AccessToken != "" {
		verbose.From(ctx).Record(verbose.Identity, time.Now(), "Google token of the backend")
		return s.AccessToken, nil
	}
	if s.Credentials == "" {
		user, err := defaultLogin(ctx)
		if errors.Is(err, errNoLogin) {
			user, err = userLogin(ctx)
		}
		return user.token.Value, err
	}
	var file struct{ Type google.CredentialsType }
	if json.Unmarshal([]byte(s.Credentials), &file) != nil || !s.Own && file.Type != google.ServiceAccount && file.Type != google.AuthorizedUser {
		return "", problem.New("its credentials are not the key of a service account or a user").Try("if they are yours, name them with --backend-config credentials=FILE")
	}
	started := time.Now()
	var token *oauth2.Token
	found, err := google.CredentialsFromJSONWithType(bounded(ctx), []byte(s.Credentials), file.Type, storage.CloudPlatformScope)
	if err == nil {
		token, err = found.TokenSource.Token()
	}
	recordCredentials(ctx, started, "Google credentials of the backend", []byte(s.Credentials), err)
	if err != nil {
		return "", problem.New("its Google credentials do not work: %w", cloud.Brief(err)).Try("check the backend's credentials, or GOOGLE_BACKEND_CREDENTIALS")
	}
	return token.AccessToken, nil
}

// Bucket is a [cloud.Bucket] in Cloud Storage.
type Bucket struct {
	Logins *Logins
	Source Source

	Name, Endpoint string
	// CustomerKey is a customer-supplied encryption key.
	CustomerKey []byte
}

func (b Bucket) objects(ctx context.Context) (*storage.ObjectsService, error) {
	token, err := b.Logins.memo.Do(b.Source, func() (string, error) { return b.Source.token(ctx) })
	if err != nil {
		return nil, err
	}
	endpoint := cmp.Or(b.Endpoint, "https://storage.googleapis.com/storage/v1")
	api, err := storage.NewService(ctx, option.WithHTTPClient(bearing(token)), option.WithEndpoint(strings.TrimSuffix(endpoint, "/")+"/"))
	return cloud.Value(api).Objects, err
}

// Get implements [cloud.Bucket].
func (b Bucket) Get(ctx context.Context, name string) (io.ReadCloser, error) {
	objects, err := b.objects(ctx)
	if err != nil {
		return nil, err
	}
	call := objects.Get(b.Name, name).Context(cloud.ForState(ctx))
	if key := b.CustomerKey; key != nil {
		sum := sha256.Sum256(key)
		call.Header().Set("X-Goog-Encryption-Algorithm", "AES256")
		call.Header().Set("X-Goog-Encryption-Key", base64.StdEncoding.EncodeToString(key))
		call.Header().Set("X-Goog-Encryption-Key-Sha256", base64.StdEncoding.EncodeToString(sum[:]))
	}
	response, err := call.Download()
	if notFoundSays(err, "No such object") {
		return nil, fs.ErrNotExist
	}
	if err != nil {
		return nil, explainStorage(err, "storage.objects.get")
	}
	if response.Header.Get("X-Goog-Generation") == "" {
		return cloud.RefuseBlank(response.Body)
	}
	return response.Body, nil
}

// List implements [cloud.Bucket].
func (b Bucket) List(ctx context.Context, prefix string) (names []string, err error) {
	objects, err := b.objects(ctx)
	if err != nil {
		return nil, err
	}
	err = objects.List(b.Name).Prefix(prefix).Delimiter("/").Pages(cloud.ForList(ctx), func(page *storage.Objects) error {
		if page.Kind != "storage#objects" && page.Items == nil {
			return cloud.NotOwnAnswer("it is not a list of objects")
		}
		for _, object := range page.Items {
			names = append(names, cloud.Value(object).Name)
		}
		return nil
	})
	return names, explainStorage(err, "storage.objects.list")
}

// notFoundSays reports whether an error is a 404 with some of Cloud Storage's own words in it.
func notFoundSays(err error, words string) bool {
	refusal, ok := errors.AsType[*googleapi.Error](err)
	return ok && refusal.Code == http.StatusNotFound && strings.Contains(refusal.Body, words)
}

func explainStorage(err error, permission string) error {
	if notFoundSays(err, "bucket does not exist") {
		return problem.New("there is no such bucket").Try("check the backend's bucket")
	}
	refusal, _ := errors.AsType[*googleapi.Error](err)
	switch cloud.Value(refusal).Code {
	case http.StatusNotFound:
		return cloud.NotOwnAnswer("it is a 404 that does not say what is missing")
	case http.StatusUnauthorized:
		return problem.New("the Google login is refused, and may have expired").Run("gcloud auth application-default login")
	case http.StatusBadRequest:
		return problem.New("400 Bad Request").Try("if the state is under a key of your own, set GOOGLE_ENCRYPTION_KEY")
	default:
		return explain(err, permission)
	}
}
