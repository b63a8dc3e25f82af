package guard_test

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/internal/web/fault"
	"github.com/trawl/trawl/internal/web/guard"
)

func TestPrivate(t *testing.T) {
	for text := range strings.FieldsSeq(`127.0.0.1 0.0.0.0 0.1.2.3 10.0.0.1 172.31.0.1 192.168.1.1 169.254.1.1 100.64.0.1
		198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 fe80::1%eth0 fd00::1 fec0::1 ff02::1
		::ffff:127.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 2002:a00:1::`) {
		assert.True(t, guard.Private(netip.MustParseAddr(text)), text)
	}
	for text := range strings.FieldsSeq(`203.0.113.1 172.32.0.1 100.128.0.1 2001:db8::1 ::ffff:203.0.113.1 64:ff9b::203.0.113.1`) {
		assert.False(t, guard.Private(netip.MustParseAddr(text)), text)
	}
}

func resolveTo(texts ...string) func(context.Context, string) ([]netip.Addr, error) {
	return func(context.Context, string) (addrs []netip.Addr, _ error) {
		for _, text := range texts {
			addrs = append(addrs, netip.MustParseAddr(text))
		}
		return addrs, nil
	}
}

func TestAHostWithMixedAddressesIsPublicAndDialledAsSuch(t *testing.T) {
	var dialled []string
	g := &guard.Guard{Resolve: resolveTo("10.0.0.1", "203.0.113.1"), Connect: func(_ context.Context, _, address string) (net.Conn, error) {
		dialled = append(dialled, address)
		return nil, errors.New("refused")
	}}
	_, err := g.Dial(t.Context(), "shop.test:80", false)
	assert.Equal(t, fault.Unreachable, fault.Of(err))
	assert.Equal(t, []string{"203.0.113.1:80"}, dialled)
	assert.False(t, g.IsPrivate(t.Context(), "shop.test"))

	g.Resolve = resolveTo()
	_, err = g.Dial(t.Context(), "gone.test:80", false)
	assert.Equal(t, fault.NoSuchHost, fault.Of(err))
}

func TestASilentAddressCostsOnlyItsHeadStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := &guard.Guard{Resolve: resolveTo("2001:db8::1", "203.0.113.1"), Connect: func(ctx context.Context, _, address string) (net.Conn, error) {
			if address != "203.0.113.1:80" {
				<-ctx.Done()
				return nil, ctx.Err()
			}
			conn, _ := net.Pipe()
			return conn, nil
		}}
		began := time.Now()
		_, err := g.Dial(t.Context(), "shop.test:80", false)
		require.NoError(t, err)
		assert.Equal(t, 300*time.Millisecond, time.Since(began))
	})
}
