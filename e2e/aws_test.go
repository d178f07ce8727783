//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strconv"
	"sync"

	"github.com/tfctx/kubectl-tfctx/internal/fixture"
)

const moto = "http://127.0.0.1:5000"

// awsEnv starts moto, and returns the variables that lead to its default account.
var awsEnv = sync.OnceValue(func() []string {
	start("moto", tool("moto", "moto_server"), "-H", "127.0.0.1", "-p", "5000")
	servers()
	await("moto", func() bool { return status(http.Get(moto+"/moto-api/")) == http.StatusOK })
	return []string{"AWS_ENDPOINT_URL=" + moto, "AWS_ENDPOINT_URL_EKS=" + startEKSProxy(moto)}
})

// awsEnvOf leads to another account in moto, where the names alpha and beta are still free.
func awsEnvOf(account string) []string {
	awsEnv()
	proxy := &httputil.ReverseProxy{Rewrite: func(request *httputil.ProxyRequest) {
		request.SetURL(got(url.Parse(moto)))
		request.Out.Header.Set("X-Moto-Account-Id", account)
	}}
	endpoint := httptest.NewServer(proxy).URL
	return []string{"AWS_ENDPOINT_URL=" + endpoint, "AWS_ENDPOINT_URL_EKS=" + startEKSProxy(endpoint)}
}

// startEKSProxy returns the URL of a proxy that gives each cluster the address and CA of the API server of its name.
func startEKSProxy(endpoint string) string {
	alpha, beta := servers()
	proxy := httputil.NewSingleHostReverseProxy(got(url.Parse(endpoint)))
	proxy.ModifyResponse = func(response *http.Response) error {
		body := got(io.ReadAll(response.Body))
		var reply map[string]map[string]json.RawMessage
		if json.Unmarshal(body, &reply) == nil && reply["cluster"] != nil {
			s := map[string]*apiServer{`"alpha"`: alpha, `"beta"`: beta}[string(reply["cluster"]["name"])]
			reply["cluster"]["endpoint"] = []byte(strconv.Quote(s.url()))
			reply["cluster"]["certificateAuthority"] = []byte(`{"data": "` + fixture.Base64(s.ca.certPEM()) + `"}`)
			body = got(json.Marshal(reply))
		}
		response.Body = io.NopCloser(bytes.NewReader(body))
		response.Header.Set("Content-Length", strconv.Itoa(len(body)))
		return nil
	}
	return httptest.NewServer(proxy).URL
}
