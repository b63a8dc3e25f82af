package sender_test

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/internal/web/fault"
)

// issue returns a certificate for name, which is a CA's unless it has a dot. With no issuer it signs itself.
func issue(t *testing.T, name string, issuer *tls.Certificate, issuerURL ...string) *tls.Certificate {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, DNSNames: []string{name}, IssuingCertificateURL: issuerURL,
		NotAfter: time.Now().Add(time.Hour), BasicConstraintsValid: true, IsCA: !strings.Contains(name, "."),
	}
	if issuer == nil {
		issuer = &tls.Certificate{Leaf: template, PrivateKey: private}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, issuer.Leaf, public, issuer.PrivateKey)
	require.NoError(t, err)
	leaf, err := x509.ParseCertificate(der)
	require.NoError(t, err)
	return &tls.Certificate{Certificate: [][]byte{der}, Leaf: leaf, PrivateKey: private}
}

func pkcs7(t *testing.T, der []byte) []byte {
	tagged := func(content []byte) asn1.RawValue {
		return asn1.RawValue{Class: asn1.ClassContextSpecific, IsCompound: true, Bytes: content}
	}
	emptySet := asn1.RawValue{Tag: asn1.TagSet, IsCompound: true}
	signed, err := asn1.Marshal([]any{1, emptySet, []any{asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 7, 1}}, tagged(der), emptySet})
	require.NoError(t, err)
	bundle, err := asn1.Marshal([]any{asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 7, 2}, tagged(signed)})
	require.NoError(t, err)
	return bundle
}

func TestAMissingIntermediateIsFetchedAndTheChainStillVerified(t *testing.T) {
	root, stranger := issue(t, "root", nil), issue(t, "stranger", nil)
	upper := issue(t, "upper", root)
	lower := issue(t, "lower", upper, "http://ca.test/upper.pem")
	files := map[string][]byte{
		"/upper.der": upper.Leaf.Raw, "/lower.p7c": pkcs7(t, lower.Leaf.Raw), "/stranger.der": stranger.Leaf.Raw,
		"/upper.pem": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: upper.Leaf.Raw}),
	}
	leaves := map[string]*tls.Certificate{
		"one.test":       issue(t, "one.test", upper, "http://ca.test/upper.der"),
		"two.test":       issue(t, "two.test", lower, "http://ca.test/lower.p7c"),
		"untrusted.test": issue(t, "untrusted.test", stranger, "http://ca.test/stranger.der"),
		"misnamed.test":  issue(t, "other.test", upper, "http://ca.test/upper.der"),
		"inward.test":    issue(t, "inward.test", upper, "http://intranet.test/upper.der"),
	}
	site := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "tea") }))
	site.TLS = &tls.Config{GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) { return leaves[hello.ServerName], nil }}
	site.Config.ErrorLog = quiet()
	site.StartTLS()
	t.Cleanup(site.Close)

	ca := &web{names: map[string]string{"intranet.test": "10.0.0.1"}, srv: serve(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Empty(t, r.Header.Get("Authorization"))
		_, _ = w.Write(files[r.URL.Path])
	})}
	roots := x509.NewCertPool()
	roots.AddCert(root.Leaf)
	opts := ca.options(sender.Options{TLS: &tls.Config{RootCAs: roots}, Header: http.Header{"Authorization": {"secret"}}})
	dialCA := opts.Dial
	opts.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		if strings.HasSuffix(address, ":443") {
			return new(net.Dialer).DialContext(ctx, network, site.Listener.Addr().String())
		}
		return dialCA(ctx, network, address)
	}
	c := client(t, opts)

	assert.Equal(t, "tea", get(t, c, "https://one.test/"))
	assert.Equal(t, "tea", get(t, c, "https://two.test/"))
	for _, host := range []string{"untrusted.test", "misnamed.test", "inward.test"} {
		_ = fails(t, c, &request{URL: "https://" + host}, fault.TLS)
	}
	assert.NotContains(t, ca.dials(), "10.0.0.1:80")
}
