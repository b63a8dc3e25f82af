package sender_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trawl/trawl/components/sender"
)

const refused = "private address"

func intranet(t *testing.T) *web {
	return &web{srv: serve(t, func(http.ResponseWriter, *http.Request) {}), names: map[string]string{"wiki.test": "10.0.0.7", "hr.test": "10.0.0.8"}}
}

func TestAPublicSeedNeverReachesAPrivateAddress(t *testing.T) {
	w := intranet(t)
	c := client(t, w.options(sender.Options{}))
	for _, url := range []string{
		"http://wiki.test/", "http://10.1.2.3/", "https://192.168.0.1/", "http://0x7f.1/", "http://2130706433/", "http://[::1]/", "http://[::ffff:10.0.0.1]/",
	} {
		_ = fails(t, c, &request{URL: url, Seed: "http://shop.test/"}, refused)
	}
	assert.Empty(t, w.dials())

	send(t, client(t, w.options(sender.Options{AllowPrivate: true})), &request{URL: "http://wiki.test/", Seed: "http://shop.test/"})
}

func TestAPrivateSeedsConnectionsAreItsOwn(t *testing.T) {
	w := intranet(t)
	c := client(t, w.options(sender.Options{}))
	send(t, c, &request{URL: "http://hr.test/", Seed: "http://wiki.test/", Method: "POST", Body: []byte("a=1")})
	send(t, c, &request{URL: "http://wiki.test/"})
	_ = fails(t, c, &request{URL: "http://wiki.test/", Seed: "http://shop.test/"}, refused)
	assert.Equal(t, []string{"10.0.0.8:80", "10.0.0.7:80"}, w.dials())
}

func TestRebindingEarnsNoTrust(t *testing.T) {
	w := intranet(t)
	c := client(t, w.options(sender.Options{}))
	get(t, c, "http://shop.test/")
	w.point("shop.test", "10.0.0.9")
	c.Close()
	_ = fails(t, c, &request{URL: "http://shop.test/next"}, refused)

	// The other way round: private when first asked, and then serving pages from outside.
	get(t, c, "http://hr.test/")
	w.point("hr.test", "203.0.113.2")
	c.Close()
	get(t, c, "http://hr.test/")
	_ = fails(t, c, &request{URL: "http://wiki.test/", Seed: "http://hr.test/"}, refused)
}

func TestTheGuardHoldsThroughAProxyOrAUsersTransport(t *testing.T) {
	w := intranet(t)
	own := w.options(sender.Options{Transport: roundTripper(func(*http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
	})})
	own.Dial = nil
	for _, opts := range []*sender.Options{w.options(sender.Options{Proxies: []string{"10.0.0.1:3128"}}), own} {
		c := client(t, opts)
		get(t, c, "http://shop.test/")
		get(t, c, "http://wiki.test/")
		_ = fails(t, c, &request{URL: "http://wiki.test/", Seed: "http://shop.test/"}, refused)
		_ = fails(t, c, &request{URL: "http://10.0.0.1/", Seed: "http://shop.test/"}, refused)
	}
}

func TestADialerAloneIsGivenNamesAndStillGuarded(t *testing.T) {
	w := intranet(t)
	opts := w.options(sender.Options{})
	opts.Resolve = nil
	c := client(t, opts)
	get(t, c, "http://shop.test/")
	assert.Contains(t, w.dials(), "shop.test:80")
	_ = fails(t, c, &request{URL: "http://shop.test/", Seed: "http://203.0.113.1/"}, refused)
}
