package sender

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/asn1"
	"encoding/pem"
	"errors"
	"io"
	"net/http"

	"github.com/trawl/trawl/internal/web/weburl"
)

// tlsConfig returns a copy of the user's settings, with a browser's choices
// where they make none.
func tlsConfig(own *tls.Config) *tls.Config {
	config := own.Clone()
	if config == nil {
		config = &tls.Config{Renegotiation: tls.RenegotiateOnceAsClient}
	}
	if config.CipherSuites == nil {
		for _, suite := range tls.CipherSuites() {
			config.CipherSuites = append(config.CipherSuites, suite.ID)
		}
		// Go leaves out RSA key exchange, which is all that some servers have.
		// Whatever the order here, it offers these last.
		config.CipherSuites = append(config.CipherSuites,
			tls.TLS_RSA_WITH_AES_128_GCM_SHA256, tls.TLS_RSA_WITH_AES_256_GCM_SHA384,
			tls.TLS_RSA_WITH_AES_128_CBC_SHA, tls.TLS_RSA_WITH_AES_256_CBC_SHA)
	}
	return config
}

// completeChain handles the error of a server that left out intermediate
// certificates. It fetches them from where their subjects say (RFC 5280, section
// 4.2.2.1), and returns the server's certificate if it then verifies, or else nil.
func (p *pool) completeChain(ctx context.Context, seed weburl.URL, err error) *x509.Certificate {
	const maxFetches = 4
	failure, ok := errors.AsType[*tls.CertificateVerificationError](err)
	if _, unknown := errors.AsType[x509.UnknownAuthorityError](err); !ok || !unknown || len(failure.UnverifiedCertificates) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, p.opts.Timeout)
	defer cancel()

	config, known := tlsConfig(p.opts.TLS), failure.UnverifiedCertificates
	leaf := known[0]
	// The host's name is checked when the certificate is next presented.
	verify := x509.VerifyOptions{Roots: config.RootCAs}
	if config.Time != nil {
		verify.CurrentTime = config.Time()
	}
	asked := map[string]bool{}
	for i := 0; i < len(known); i++ { // the list grows meanwhile
		for _, url := range known[i].IssuingCertificateURL {
			if asked[url] || len(asked) == maxFetches {
				continue
			}
			asked[url] = true
			known = append(known[:len(known):len(known)], p.fetchCertificates(ctx, url, seed)...)
			verify.Intermediates = withCertificates(x509.NewCertPool(), known[1:])
			if _, err := leaf.Verify(verify); err == nil {
				return leaf
			}
		}
	}
	return nil
}

// fetchCertificates returns what it can get from url. The request passes the
// guard as a link of the seed would, and carries no credentials.
func (p *pool) fetchCertificates(ctx context.Context, url string, seed weburl.URL) []*x509.Certificate {
	const maxSize, maxRedirects = 64 << 10, 3
	u, err := weburl.Parse(url)
	for redirects := 0; err == nil && redirects <= maxRedirects; redirects++ {
		out := &http.Request{Method: http.MethodGet, URL: u.Wire(), Header: http.Header{"User-Agent": {p.opts.UserAgent}}}
		in, failure := p.roundTrip(out.WithContext(ctx), seed.Hostname())
		if failure != nil {
			return nil
		}
		var data []byte
		if in.StatusCode == http.StatusOK {
			data, _ = io.ReadAll(io.LimitReader(in.Body, maxSize)) // what is cut short does not parse
		}
		in.Body.Close()
		if in.StatusCode/100 != 3 {
			return parseCertificates(data)
		}
		u, err = u.Resolve(in.Header.Get("Location"))
	}
	return nil
}

// parseCertificates reads DER or PEM, of certificates or of a PKCS #7 bundle.
func parseCertificates(data []byte) []*x509.Certificate {
	if block, _ := pem.Decode(data); block != nil {
		data = block.Bytes
	}
	var bundle struct { // RFC 5652, section 5.1
		Type   asn1.ObjectIdentifier
		Signed struct {
			Version          int
			Digests, Content asn1.RawValue
			Certificates     asn1.RawValue `asn1:"tag:0"`
		} `asn1:"explicit,tag:0"`
	}
	if _, err := asn1.Unmarshal(data, &bundle); err == nil {
		data = bundle.Signed.Certificates.Bytes
	}
	certificates, _ := x509.ParseCertificates(data)
	return certificates
}

// withCertificates returns a copy of a pool, or if it is nil of the system's, with more in it.
func withCertificates(pool *x509.CertPool, more []*x509.Certificate) *x509.CertPool {
	if pool != nil {
		pool = pool.Clone()
	} else if pool, _ = x509.SystemCertPool(); pool == nil {
		pool = x509.NewCertPool()
	}
	for _, certificate := range more {
		pool.AddCert(certificate)
	}
	return pool
}
