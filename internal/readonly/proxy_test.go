package readonly

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
)

func TestOnlyTheChildsReadsArrive(t *testing.T) {
	cluster := fakeCluster(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s %s has arrived", r.Method, r.URL) })
	c := open(t, cluster, &api.AuthInfo{Token: "real"})
	c.want("DELETE", pods, "", `is read-only here, so DELETE `+pods+` is refused`)
	for _, token := range []string{"", "real", c.config.BearerToken + "x"} {
		c.config.BearerToken = token
		c.want("GET", pods, "", "401")
	}
}

func TestTheContextsSettingsApplyAndStayOutOfTheCopy(t *testing.T) {
	cluster := fakeCluster(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(w, r.Host, r.TLS.ServerName, r.URL, r.Header["Authorization"], r.Header["Impersonate-User"], r.Header["Impersonate-Group"])
	})
	address := strings.TrimPrefix(cluster.Server, "https://")
	// Nothing listens at the server's own address, so a reply can only have come this way.
	cluster.ProxyURL = startTunnel(t, address)
	cluster.Server = "https://127.0.0.1:1/k8s/clusters/c-1/"
	cluster.TLSServerName = "example.com"
	c := open(t, cluster, &api.AuthInfo{Token: "real-token", Impersonate: "viewer", ImpersonateGroups: []string{"team"}})

	c.want("GET", pods+"?limit=1", "", "127.0.0.1:1 example.com /k8s/clusters/c-1"+pods+"?limit=1 [Bearer real-token] [viewer] [team]")
	text, err := os.ReadFile(c.copy.Path)
	must(t, err)
	for _, word := range []string{"real-token", "proxy-url", "tls-server-name", "k8s/clusters"} {
		if strings.Contains(string(text), word) {
			t.Errorf("the copy has %s", word)
		}
	}
}

// startTunnel returns the URL of an HTTP proxy that leads every CONNECT to one address.
func startTunnel(t *testing.T, address string) string {
	t.Helper()
	tunnel := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		server, err := net.Dial("tcp", address)
		if err != nil {
			return
		}
		defer func() { _ = server.Close() }()
		client, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(server, client) }()
		_, _ = io.Copy(client, server)
	}))
	t.Cleanup(tunnel.Close)
	return tunnel.URL
}

func TestAWatchStreamsAndEndsWithTheProxy(t *testing.T) {
	c := open(t, fakeCluster(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(w, "first event")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}), &api.AuthInfo{})
	response, err := c.send("GET", pods+"?watch=true", "")
	must(t, err)
	defer response.Body.Close()
	events := bufio.NewScanner(response.Body)
	if !events.Scan() {
		t.Fatal("no event came")
	}
	must(t, c.end())
	if events.Scan() {
		t.Fatal("the watch goes on")
	}
}

func TestASyncReachesTheProxyAndNotTheCopy(t *testing.T) {
	c := open(t, fakeCluster(t, echoLogin), &api.AuthInfo{Token: "first"})
	before, err := os.ReadFile(c.copy.Path)
	must(t, err)
	config, err := clientcmd.LoadFromFile(c.origin)
	must(t, err)
	config.AuthInfos["u"].Token = "second"
	must(t, clientcmd.WriteToFile(*config, c.origin))
	c.want("GET", pods, "", "Bearer first")

	must(t, c.copy.Refresh(t.Context(), config))
	c.want("GET", pods, "", "Bearer second")
	after, err := os.ReadFile(c.copy.Path)
	must(t, err)
	if string(after) != string(before) {
		t.Fatal("the copy has changed")
	}
}
