package secret_test

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trawl/trawl/internal/web/secret"
)

func TestRedact(t *testing.T) {
	for text, want := range map[string]string{
		"https://a.test/?api_key=k1&page=2":             "https://a.test/?api_key=REDACTED&page=2",
		"user=ann&pass=hunter2":                         "user=ann&pass=REDACTED",
		"https://a.test/?pass=2&bypass=never":           "https://a.test/?pass=2&bypass=never",
		"user%5Bpassword%5D=p&q=tea":                    "user%5Bpassword%5D=REDACTED&q=tea",
		`{"q": "tea", "clientSecret": "a\"b"}`:          `{"q": "tea", "clientSecret": "REDACTED"}`,
		`<https://a.test/?access_token=t>; rel="next"`:  `<https://a.test/?access_token=REDACTED>; rel="next"`,
		"https://a.test/?key=7&session=2024":            "https://a.test/?key=7&session=2024",
		"https://a.test/?pageToken=0123456789abcdefghi": "https://a.test/?pageToken=0123456789abcdefghi",
	} {
		assert.Equal(t, want, secret.Redact(text))
		assert.Equal(t, want, secret.Redact(want))
	}
}

func TestLongTokensStayDifferent(t *testing.T) {
	a, b := secret.Redact("?token=0123456789abcdef-a"), secret.Redact("?token=0123456789abcdef-b")
	assert.NotContains(t, a, "0123456789")
	assert.NotEqual(t, a, b)
	assert.Equal(t, a, secret.Redact(a))
}

func TestIsHeader(t *testing.T) {
	for _, name := range []string{"Authorization", "WWW-Authenticate", "X-Auth", "Set-Cookie", "X-XSRF-TOKEN", "X-Api-Key", "Ocp-Apim-Subscription-Key"} {
		assert.True(t, secret.IsHeader(name), name)
	}
	for _, name := range []string{"Accept", "X-Author", "X-Next-Page-Token", "X-Next-Key", "Idempotency-Key", "Surrogate-Key"} {
		assert.False(t, secret.IsHeader(name), name)
	}
}

func TestMessagesArchivesAndJobFilesKnowTheSameNames(t *testing.T) {
	const value = "0123456789abcdef"
	inJobFile := regexp.MustCompile(`(?i)^(?:` + secret.NamePattern + `)$`)
	for _, name := range []string{"password", "pass_word", "Private-Key", "apiKey", "client_secret", "session", "sid", "PHPSESSID", "X-Amz-Signature", "appid", "jwt"} {
		url := "https://a.test/?q=tea&" + name + "=" + value
		assert.Equal(t, "GET https://a.test/?q=tea&"+name+"=REDACTED: refused", secret.Hide("GET "+url+": refused"))
		assert.NotContains(t, secret.Redact(url), value)
		assert.Regexp(t, inJobFile, name)
	}
	for _, name := range []string{"q", "author", "design", "inside", "keyword"} {
		url := "https://a.test/?" + name + "=" + value
		assert.Equal(t, url, secret.Hide(url))
		assert.Equal(t, url, secret.Redact(url))
		assert.NotRegexp(t, inJobFile, name)
	}
}
