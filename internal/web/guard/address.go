package guard

import (
	"net/netip"
	"strings"
	"sync"
)

// Private reports whether addr is outside the public internet: loopback, a
// local network, link-local (where cloud metadata lives), reserved, or an IPv6
// form of one of those.
func Private(addr netip.Addr) bool {
	addr = addr.Unmap().WithZone("")
	if addr.Is6() {
		switch b := addr.As16(); {
		case [12]byte(b[:12]) == [12]byte{0, 0x64, 0xff, 0x9b}: // NAT64
			addr = netip.AddrFrom4([4]byte(b[12:]))
		case b[0] == 0x20 && b[1] == 0x02: // 6to4
			addr = netip.AddrFrom4([4]byte(b[2:6]))
		case b[0]&0xe0 != 0x20: // only 2000::/3 is global
			return true
		}
	}
	if !addr.IsGlobalUnicast() || addr.IsPrivate() {
		return true
	}
	for _, prefix := range reserved() {
		if prefix.Contains(addr) {
			return true
		}
	}
	return false
}

// reserved leaves out the ranges set aside for documentation, where nothing
// listens and which tests need as stand-ins for public hosts.
var reserved = sync.OnceValue(func() (prefixes []netip.Prefix) {
	for _, text := range []string{
		"0.0.0.0/8",        // this network
		"100.64.0.0/10",    // carrier-grade NAT
		"168.63.129.16/32", // Azure's platform services
		"192.0.0.0/24",     // protocol assignments
		"198.18.0.0/15",    // benchmarking
		"240.0.0.0/4",      // reserved
		"2001::/32",        // Teredo
	} {
		prefixes = append(prefixes, netip.MustParsePrefix(text))
	}
	return prefixes
})

func public(addr netip.Addr) bool { return !Private(addr) }

// literal parses a host that is an address, and spares names the cost of an error.
func literal(host string) (netip.Addr, bool) {
	if host == "" || host[len(host)-1] > '9' && !strings.Contains(host, ":") {
		return netip.Addr{}, false
	}
	addr, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return addr, err == nil
}
