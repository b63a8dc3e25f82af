package curl_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/internal/web/curl"
)

func TestTheWaysThatCommandsAreCopied(t *testing.T) {
	want := &curl.Command{URL: "https://a.test/?a=1&b=%20", Headers: []string{`Cookie: s="1"`}, Body: `{"q":"it's é!\n$x"}`}
	for _, line := range []string{
		"curl 'https://a.test/?a=1&b=%20' \\\r\n  -b 's=\"1\"' \\\r\n" + `  --data-raw $'{"q":"it\'s \u00e9\041\\n$x"}' --compressed`,
		`$ curl -sSL --url "https://a.test/?a=1&b=%20" -H"Cookie: s=\"1\"" -d "{\"q\":\"it's é!\n\$x\"}" | jq .`,
		"curl.exe ^\"https://a.test/?a=1^&b=^%^20^\" ^\n" + `  -b ^"s=^\^"1^\^"^" ^` + "\n" + `  --data-raw ^"^{^\^"q^\^":^\^"it's é^!^\^\n^$x^\^"^}^"`,
	} {
		got, err := curl.Parse(line)
		require.NoError(t, err, line)
		assert.Equal(t, want, got, line)
	}
	got, err := curl.Parse(`curl -G a.test -u me:pw -d a=1 --data-urlencode 'q=x&y'`)
	require.NoError(t, err)
	assert.Equal(t, &curl.Command{URL: "a.test?a=1&q=x%26y", Headers: []string{"Authorization: Basic bWU6cHc="}}, got)
}

func TestRawDataNeverNamesAFile(t *testing.T) {
	got, err := curl.Parse(`curl a.test --data-raw @notes.txt`)
	require.NoError(t, err)
	assert.Equal(t, "%40notes.txt", got.Body)
}

func TestBadCommands(t *testing.T) {
	for line, want := range map[string]string{
		`Invoke-WebRequest x`: "start with curl", `curl 'a.test`: "not closed", `curl -F a=hunter2 a.test`: `option "F"`, `curl -s`: "0 URLs",
		`curl a.test -d a=1 -d @b`: "whole body", `curl a.test --data-urlencode a@b`: "whole body",
	} {
		_, err := curl.Parse(line)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
