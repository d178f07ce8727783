package readonly

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

const (
	pods      = "/api/v1/namespaces/shop/pods"
	authz     = "/apis/authorization.k8s.io/v1"
	asJSON    = "Content-Type: application/json"
	asProto   = "Content-Type: application/vnd.kubernetes.protobuf"
	dryInBody = `{"dryRun": ["All"]}`
)

// call is a request: its method and target, at most one header, and its body.
type call struct{ line, header, body string }

func (c call) refusal() string {
	method, target, _ := strings.Cut(c.line, " ")
	request := httptest.NewRequest(method, target, http.NoBody)
	name, value, hasHeader := strings.Cut(c.header, ": ")
	if hasHeader {
		request.Header.Set(name, value)
	}
	return refusal(request, []byte(c.body))
}

func protobufOptions(t *testing.T, dryRun ...string) string {
	t.Helper()
	options, err := (&metav1.DeleteOptions{DryRun: dryRun}).Marshal()
	if err != nil {
		t.Fatal(err)
	}
	envelope, err := (&runtime.Unknown{TypeMeta: runtime.TypeMeta{APIVersion: "v1", Kind: "DeleteOptions"}, Raw: options}).Marshal()
	if err != nil {
		t.Fatal(err)
	}
	return "k8s\x00" + string(envelope)
}

func TestWhatPasses(t *testing.T) {
	for _, c := range []call{
		{line: "GET /"},
		{line: "GET /apis/"},
		{line: "HEAD /healthz"},
		{line: "OPTIONS /api"},
		{line: "GET /openapi/v3/apis/apps/v1?hash=1"},
		{line: "GET " + pods + "?watch=true"},
		{line: "GET " + pods + "/web/log?follow=true"},
		{line: "GET /api/v1/namespaces/proxy/pods/exec"},
		{line: "GET /api/v1/watch/namespaces/shop/pods/proxy"},
		{line: "GET /apis/rbac.authorization.k8s.io/v1/clusterroles/system:my%20role"},
		{line: "POST " + authz + "/selfsubjectaccessreviews"},
		{line: "POST " + authz + "/selfsubjectrulesreviews"},
		{line: "POST " + authz + "/subjectaccessreviews"},
		{line: "POST " + authz + "/namespaces/shop/localsubjectaccessreviews"},
		{line: "POST /apis/authentication.k8s.io/v1beta1/selfsubjectreviews"},
		{line: "POST /apis/authentication.k8s.io/v1/tokenreviews"},
		{line: "POST " + pods + "?dryRun=All"},
		{line: "PUT /api/v1/namespaces/shop/finalize?dryRun=All"},
		{line: "PATCH /apis/apps/v1/namespaces/shop/deployments/web/scale?fieldManager=me&dryRun=All"},
		{line: "DELETE " + pods + "/web?dryRun=All"},
		{line: "DELETE " + pods + "/web", header: asJSON, body: dryInBody},
		{line: "DELETE " + pods + "/web", header: asProto, body: protobufOptions(t, "All")},
		{line: "POST " + pods + "/web/eviction", header: asJSON, body: `{"deleteOptions": ` + dryInBody + `}`},
	} {
		if refused := c.refusal(); refused != "" {
			t.Errorf("%q: %s is refused", c, refused)
		}
	}
}

func TestWhatIsRefused(t *testing.T) {
	for _, c := range []call{
		{line: "POST " + pods},
		{line: "PUT " + pods + "/web"},
		{line: "PATCH " + pods + "/web"},
		{line: "DELETE " + pods},
		{line: "TRACE " + pods + "?dryRun=All"},
		{line: "GET " + pods + "/web", header: "X-HTTP-Method-Override: DELETE"},

		// These lead past the API server.
		{line: "GET " + pods, header: "Upgrade: websocket"},
		{line: "GET " + pods, header: "Connection: keep-alive, Upgrade"},
		{line: "GET " + pods + "/web/exec?command=ls"},
		{line: "GET " + pods + "/web/attach/"},
		{line: "POST " + pods + "/web/portforward?dryRun=All"},
		{line: "GET /api/v1/nodes/one/proxy/metrics"},
		{line: "GET /api/v1/proxy/nodes/one"},
		{line: "POST /api/v1/namespaces/shop/services/web:80/proxy/reset?dryRun=All"},
		{line: "GET /k8s/clusters/local" + pods + "/web/proxy/"},

		// These paths can be read in two ways.
		{line: "GET " + pods + "/web%2Fproxy"},
		{line: "GET " + pods + "/web%252Fproxy"},
		{line: "GET " + pods + "/web/%70roxy"},
		{line: "GET " + pods + "/web/proxy;a"},
		{line: "GET " + pods + "/web%5Cproxy"},
		{line: "GET " + pods + "/web/proxy%00"},
		{line: "GET " + pods + "//web"},
		{line: "GET /openapi/.." + pods + "/web/proxy"},

		// These only look like reviews.
		{line: "POST /apis/example.com/v1/selfsubjectaccessreviews"},
		{line: "POST " + authz + "/selfsubjectaccessreviews/more"},
		{line: "POST " + pods + "/web" + authz + "/selfsubjectaccessreviews"},
		{line: "PUT " + authz + "/selfsubjectaccessreviews"},

		// These only look like dry runs.
		{line: "POST " + pods + "?dryRun="},
		{line: "POST " + pods + "?dryrun=All"},
		{line: "POST " + pods + "?dryRun=All;a=b"},
		{line: "POST " + pods + "?dryRun=All&dryRun=None"},
		{line: "POST " + pods, header: asJSON, body: `{"deleteOptions": ` + dryInBody + `}`},
		{line: "POST /v3/clusters?dryRun=All"},
		{line: "PUT /apis/example.com/v1/namespaces/shop/machines/one/restart?dryRun=All"},
		{line: "POST " + pods + "/web/eviction", header: asJSON, body: dryInBody},
		{line: "DELETE " + pods + "/web?dryRun=All", header: asJSON, body: `{}`},
		{line: "DELETE " + pods + "/web?dryRun=All", header: asJSON, body: ` `},
		{line: "DELETE " + pods + "/web?dryRun=All", header: asProto, body: protobufOptions(t)},
		{line: "DELETE " + pods + "/web", header: asJSON, body: `{"dryrun": ["All"]}`},
		{line: "DELETE " + pods + "/web", header: asJSON, body: `{"dryRun": ["All"], "dryRun": null}`},
		{line: "DELETE " + pods + "/web", header: asProto, body: dryInBody},
		{line: "DELETE " + pods + "/web", header: "Content-Type: application/yaml", body: dryInBody},
	} {
		if c.refusal() == "" {
			t.Errorf("%q passes", c)
		}
	}
}
