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

// awsEnv starts moto, with a proxy before its EKS that gives each cluster the
// address and CA of the API server of its name.
var awsEnv = sync.OnceValue(func() []string {
	const moto = "http://127.0.0.1:5000"
	start("moto", tool("moto", "moto_server"), "-H", "127.0.0.1", "-p", "5000")
	alpha, beta := servers()
	await("moto", func() bool { return status(http.Get(moto+"/moto-api/")) == http.StatusOK })

	proxy := httputil.NewSingleHostReverseProxy(got(url.Parse(moto)))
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
	return []string{"AWS_ENDPOINT_URL=" + moto, "AWS_ENDPOINT_URL_EKS=" + httptest.NewServer(proxy).URL}
})
