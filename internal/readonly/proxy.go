package readonly

import (
	"bytes"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// maxBody is well above the 3 MiB that an API server takes.
const maxBody = 16 << 20

// proxy serves one context to whoever has its token.
type proxy struct {
	context string
	url     string
	ca      []byte
	token   string

	server  *http.Server
	forward *httputil.ReverseProxy
}

// startProxy listens with TLS, because client-go sends no token without it.
func startProxy(context string, cluster http.RoundTripper) (*proxy, error) {
	certificate, ca, err := newCertificate()
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	// The terminal belongs to the child, which hears of every failure that concerns it.
	silent := log.New(io.Discard, "", 0)
	p := &proxy{context: context, url: "https://" + listener.Addr().String(), ca: ca, token: rand.Text()}
	p.forward = &httputil.ReverseProxy{
		// client-go adds the real credentials only to a request that has none.
		Rewrite:       func(r *httputil.ProxyRequest) { r.Out.Header.Del("Authorization") },
		Transport:     cluster,
		FlushInterval: -1,
		ErrorHandler:  p.reportFailure,
		ErrorLog:      silent,
	}
	p.server = &http.Server{Handler: p, ErrorLog: silent, ReadHeaderTimeout: time.Minute}
	secured := tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}})
	go func() { _ = p.server.Serve(secured) }() // Serve returns when the proxy is stopped.
	return p, nil
}

// stop also ends the watches that are still open.
func (p *proxy) stop() { _ = p.server.Close() }

// kubeconfig returns one in which the current context of one leads to the proxy. The cluster
// and the user are written anew, so that no credential or other route can come along.
func (p *proxy) kubeconfig(one *api.Config) *api.Config {
	entry := one.Contexts[p.context].DeepCopy()
	if entry.AuthInfo == "" {
		entry.AuthInfo = "read-only"
	}
	config := api.NewConfig()
	config.CurrentContext = p.context
	config.Contexts[p.context] = entry
	config.AuthInfos[entry.AuthInfo] = &api.AuthInfo{Token: p.token}
	config.Clusters[entry.Cluster] = &api.Cluster{
		Server:                   p.url,
		CertificateAuthorityData: p.ca,
		DisableCompression:       one.Clusters[entry.Cluster].DisableCompression,
	}
	return config
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	offered := request.Header.Get("Authorization")
	if subtle.ConstantTimeCompare([]byte(offered), []byte("Bearer "+p.token)) != 1 {
		writeStatus(w, http.StatusUnauthorized, metav1.StatusReasonUnauthorized, "tfctx: the read-only proxy takes only the token in its own kubeconfig")
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, request.Body, maxBody))
	if err != nil {
		p.refuse(w, "a body that is too long or cut short")
		return
	}
	refused := refusal(request, body)
	if refused != "" {
		p.refuse(w, refused)
		return
	}

	// The server gets exactly the bytes that were judged.
	request.ContentLength = int64(len(body))
	request.TransferEncoding = nil
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	request.Body = io.NopCloser(bytes.NewReader(body))
	p.forward.ServeHTTP(w, request)
}

func (p *proxy) refuse(w http.ResponseWriter, what string) {
	message := fmt.Sprintf("tfctx: %q is read-only here, so %s is refused", p.context, what)
	writeStatus(w, http.StatusForbidden, metav1.StatusReasonForbidden, message)
}

// reportFailure answers in plain text. The first request to fail is usually one of
// kubectl's discovery, which shows such a reply and does not read a Status.
func (p *proxy) reportFailure(w http.ResponseWriter, _ *http.Request, err error) {
	message := fmt.Sprintf("tfctx: context %s: %s", p.context, problem.InOneLine(err))
	http.Error(w, plain.Text(message), http.StatusBadGateway)
}

// writeStatus answers as an API server would.
func writeStatus(w http.ResponseWriter, code int32, reason metav1.StatusReason, message string) {
	status := metav1.Status{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"},
		Status:   metav1.StatusFailure,
		Code:     code,
		Reason:   reason,
		Message:  plain.Text(message),
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(int(code))
	_ = json.NewEncoder(w).Encode(status) // A client that has gone cannot be told.
}
