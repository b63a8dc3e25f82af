package cookiefile_test

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/sender/cookiefile"
)

func echo(t *testing.T, text string) components.HTTPSender {
	path := filepath.Join(t.TempDir(), "cookies.txt")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return cookiefile.Send(components.SendFunc(func(_ context.Context, req *components.Request) (*components.Response, error) {
		return &components.Response{Body: []byte(req.Header.Get("Cookie"))}, nil
	}), path)
}

const file = "# Netscape HTTP Cookie File\n\n" +
	".shop.test\tTRUE\t/\tFALSE\t0\twide\t\"a b\"\n" +
	"#HttpOnly_shop.test\tFALSE\t/\tTRUE\t99999999999.5\tsid\t1=\n" +
	"shop.test\tFALSE\t/cart\tFALSE\t0\tempty\t\n" +
	"shop.test\tFALSE\t/\tFALSE\t1000\told\tx\n" +
	"bank.test:8080\tFALSE\t/\tFALSE\t0\tpin\t7\n"

func TestEachCookieGoesToItsOwnSite(t *testing.T) {
	for _, text := range []string{file, "\ufeff" + strings.ReplaceAll(file, "\n", " \r\n"), strings.ReplaceAll(file, "\t", "    ")} {
		s := echo(t, text)
		for url, want := range map[string]string{
			"https://shop.test/cart/1": `empty=; wide="a b"; sid=1=`, "http://shop.test/": `wide="a b"`, "https://www.shop.test/": `wide="a b"`,
			"http://bank.test/": "pin=7", "https://myshop.test/": "",
		} {
			resp, err := s.Send(t.Context(), &components.Request{URL: url})
			require.NoError(t, err)
			assert.Equal(t, want, string(resp.Body), url)
		}
	}
}

func TestAServerCanDeleteACookie(t *testing.T) {
	path := filepath.Join(t.TempDir(), "cookies.txt")
	require.NoError(t, os.WriteFile(path, []byte(file), 0o600))
	s := cookiefile.Send(components.SendFunc(func(_ context.Context, req *components.Request) (*components.Response, error) {
		header := http.Header{"Set-Cookie": {"sid=; Max-Age=0; Path=/", "other=1"}}
		return &components.Response{Header: header, Body: []byte(req.Header.Get("Cookie"))}, nil
	}), path)
	for _, want := range []string{`wide="a b"; sid=1=`, `wide="a b"`} {
		resp, err := s.Send(t.Context(), &components.Request{URL: "https://shop.test/"})
		require.NoError(t, err)
		assert.Equal(t, want, string(resp.Body))
	}
}

func TestABadFileIsRefusedWithoutQuotingIt(t *testing.T) {
	for text, want := range map[string]string{file + "sid=hunter2": "cookies.txt:8: ", `[{"value": "hunter2"}]`: "Netscape", "# empty": "no cookies"} {
		err := components.LayersOf(echo(t, text)).Check()
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
