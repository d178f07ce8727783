// Package tunnel runs the user's command that opens a local port to a private
// cluster, for as long as that port is needed. docs/tunnels.md has the rules.
package tunnel

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"time"
)

// CheckAddress fails unless an address is a port of this machine's loopback.
func CheckAddress(address string) error {
	host, port, splitErr := net.SplitHostPort(address)
	number, portErr := strconv.ParseUint(port, 10, 16)
	ip, _ := netip.ParseAddr(host)
	isLoopback := host == "localhost" || ip.IsLoopback() && ip.Zone() == ""
	if splitErr != nil || portErr != nil || number == 0 || !isLoopback {
		return errors.New("use a port on loopback, such as 127.0.0.1:8443")
	}
	return nil
}

// AddressOf returns the port that a tunnel has to open: the forwarded one, or else
// that of a proxy on loopback. It returns "" if there is no such port.
func AddressOf(via, proxy string) string {
	address := via
	u, err := url.Parse(proxy)
	if via == "" && err == nil {
		address = u.Host
	}
	if CheckAddress(address) != nil {
		return ""
	}
	return address
}

// IsOpen reports whether something listens at an address.
func IsOpen(ctx context.Context, address string) bool {
	dialer := net.Dialer{Timeout: time.Second}
	connection, err := dialer.DialContext(ctx, "tcp", address)
	if err != nil {
		return false
	}
	_ = connection.Close() // Nothing was sent.
	return true
}
