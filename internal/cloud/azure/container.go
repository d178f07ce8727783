package azure

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// Container is a [cloud.Bucket] in Blob Storage. The SDK's package for it would
// slow every start, for the sake of two GETs.
type Container struct {
	Logins  *Logins
	Account Account
	Name    string
}

const storageVersion = "2023-11-03"

func (c Container) get(ctx context.Context, blob string, query url.Values) (*http.Response, error) {
	authorise, err := c.Logins.authoriser(ctx, c.Account)
	if err != nil {
		return nil, err
	}
	address := &url.URL{Scheme: "https", Host: c.Account.Host(), Path: strings.TrimSuffix("/"+c.Name+"/"+blob, "/")}
	address.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20") // as the SDK sends a space
	response, err := cloud.Get(ctx, cloud.Signing(address, http.DefaultTransport, func(r *http.Request) {
		r.Header.Set("X-Ms-Date", time.Now().UTC().Format(http.TimeFormat))
		r.Header.Set("X-Ms-Version", storageVersion)
		authorise(r)
	}), address.String())
	if err != nil {
		return nil, cloud.Unanswered(err, "check the network, and the storage account's name")
	}
	if response.StatusCode == http.StatusOK {
		return response, nil
	}
	response.Body.Close()
	code := response.Header.Get("X-Ms-Error-Code")
	e := problem.New("%d %.80s", response.StatusCode, code)
	switch {
	case code == "BlobNotFound":
		return nil, fs.ErrNotExist
	case response.StatusCode == http.StatusNotFound && code == "":
		return nil, cloud.NotOwnAnswer("it is a 404 that does not say what is missing")
	case response.StatusCode == http.StatusNotFound:
		return nil, e.Try("check the backend's container_name")
	case response.StatusCode == http.StatusUnauthorized:
		return nil, e.Run("az login")
	case code == "AuthenticationFailed":
		return nil, e.Try("the access key or SAS token is wrong or has expired; renew ARM_ACCESS_KEY or ARM_SAS_TOKEN")
	case response.StatusCode == http.StatusForbidden:
		return nil, e.Try("it takes the Storage Blob Data Reader role or a key, and a network that the account admits")
	default:
		return nil, e.Try("try again")
	}
}

// Get implements [cloud.Bucket].
func (c Container) Get(ctx context.Context, name string) (io.ReadCloser, error) {
	response, err := c.get(cloud.ForState(ctx), name, nil)
	if err != nil {
		return nil, err
	}
	if response.Header.Get("X-Ms-Blob-Type") == "" {
		return cloud.RefuseBlank(response.Body)
	}
	return response.Body, nil
}

// List implements [cloud.Bucket].
func (c Container) List(ctx context.Context, prefix string) (names []string, err error) {
	listing := cloud.ForList(ctx)
	for query := (url.Values{"restype": {"container"}, "comp": {"list"}, "prefix": {prefix}}); ; {
		response, err := c.get(listing, "", query)
		if err != nil {
			return nil, err
		}
		var page struct {
			XMLName    xml.Name `xml:"EnumerationResults"`
			Names      []string `xml:"Blobs>Blob>Name"`
			NextMarker string
		}
		err = xml.NewDecoder(response.Body).Decode(&page)
		response.Body.Close()
		if err != nil {
			return nil, cloud.NotOwnAnswer("it is not a list of blobs")
		}
		names = append(names, page.Names...)
		if page.NextMarker == "" {
			return names, nil
		}
		query.Set("marker", page.NextMarker)
	}
}

// sharedKey signs a GET that has the two headers above, and none of the eleven
// standard ones that the signature covers.
func sharedKey(account string, key []byte) func(*http.Request) {
	return func(r *http.Request) {
		mac := hmac.New(sha256.New, key)
		fmt.Fprintf(mac, "GET%sx-ms-date:%s\nx-ms-version:%s\n/%s%s", strings.Repeat("\n", 12), r.Header.Get("X-Ms-Date"), storageVersion, account, r.URL.EscapedPath())
		query := r.URL.Query()
		for _, name := range slices.Sorted(maps.Keys(query)) {
			fmt.Fprintf(mac, "\n%s:%s", name, query.Get(name))
		}
		r.Header.Set("Authorization", "SharedKey "+account+":"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	}
}
