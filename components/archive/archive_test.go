package archive_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nlnwa/gowarc/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/archive"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/internal/testkit/testenv"
)

var large = strings.Repeat("0123456789", 500_000)

func site(t *testing.T) *httptest.Server {
	visits := 0
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		w.Header().Set("Set-Cookie", "id=hush")
		body, _ := io.ReadAll(r.Body)
		switch r.URL.Path {
		case "/":
			fmt.Fprint(w, `<a href="/packed">a</a> <a href="/moved">b</a> <img src="/large">`)
		case "/packed": // compressed, and in chunks
			w.Header().Set("Content-Encoding", "gzip")
			w.(http.Flusher).Flush()
			_, _ = w.Write(packed([]byte("unpacked")))
		case "/moved":
			http.Redirect(w, r, "/target", http.StatusFound)
		case "/large":
			w.Header().Set("Content-Type", "image/png")
			fmt.Fprint(w, large)
		case "/flaky":
			visits++
			w.WriteHeader([]int{200, 200, 503}[visits-1])
			fmt.Fprint(w, visits)
		default:
			fmt.Fprint(w, r.URL.Path, len(body))
		}
	}))
	t.Cleanup(server.Close)
	return server
}

func packed(data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(data)
	w.Close()
	return out.Bytes()
}

func get(url string) *components.Request { return &components.Request{URL: url} }

func record(t *testing.T, path string, requests ...*components.Request) []byte {
	r := archive.Record(sender.HTTP(nil), path)
	require.NoError(t, r.Open(t.Context()))
	for _, req := range requests {
		_, err := r.Send(t.Context(), req)
		require.NoError(t, err)
	}
	require.NoError(t, components.LayersOf(r).Close())
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func body(t *testing.T, r *archive.Replayer, req *components.Request) string {
	resp, err := r.Send(t.Context(), req)
	require.NoError(t, err)
	return string(resp.Body)
}

func urls(t *testing.T, seeds components.Seeds) (all []string) {
	for req, err := range seeds(t.Context()) {
		require.NoError(t, err)
		all = append(all, req.URL)
	}
	return all
}

func TestAnArchiveAnswersWithTheServerOff(t *testing.T) {
	for _, name := range []string{"a.warc.gz", "a.warc"} {
		server, path := site(t), filepath.Join(t.TempDir(), name)
		at := server.URL
		post := func(body string) *components.Request {
			return &components.Request{Method: http.MethodPost, URL: at + "/api", Body: []byte(body), Depth: 1}
		}
		media := &components.Request{URL: at + "/large", Expect: components.PageContent, Depth: 1}
		record(t, path, get(at+"/packed"), post("a"), post("bb"), get(at+"/flaky"), get(at+"/flaky"), get(at+"/flaky"), media)
		server.Close()

		r := archive.Replay(path, nil)
		require.NoError(t, r.Check())
		assert.Equal(t, "unpacked", body(t, r, get(at+"/packed")))
		assert.Equal(t, "/api1", body(t, r, post("a")))
		assert.Equal(t, "/api2", body(t, r, post("bb")))
		assert.Equal(t, "2", body(t, r, get(at+"/flaky")), "the latest good answer")
		assert.Empty(t, body(t, r, media))
		assert.Equal(t, []string{at + "/packed", at + "/api", at + "/api", at + "/flaky"}, urls(t, r.Pages()))
		assert.Equal(t, []string{at + "/packed", at + "/flaky"}, urls(t, r.Starts()))
		_, err := r.Send(t.Context(), get(at+"/large"))
		require.ErrorContains(t, err, "whole body")
		_, err = r.Send(t.Context(), get(at+"/absent"))
		require.ErrorContains(t, err, archive.SkipNotArchived)
	}
}

func TestDownloadsAreKeptAndAnotherReaderAgrees(t *testing.T) {
	server, path := site(t), filepath.Join(t.TempDir(), "a.warc.gz")
	var saved bytes.Buffer
	ctx := crawl.WithSink(t.Context(), func(*components.Response) (io.Writer, error) { return &saved, nil })
	r := archive.Record(sender.HTTP(nil), path)
	_, err := r.Send(ctx, get(server.URL+"/large"))
	require.NoError(t, errors.Join(err, r.Close()))
	_, err = archive.Replay(path, nil).Send(ctx, get(server.URL+"/large"))
	require.NoError(t, err)
	assert.Equal(t, 2, strings.Count(saved.String(), large))

	strict, err := gowarc.NewWarcFileReader(path, 0, gowarc.WithStrictValidation())
	require.NoError(t, err)
	defer strict.Close()
	for _, kind := range []gowarc.RecordType{gowarc.Warcinfo, gowarc.Request, gowarc.Response} {
		r, err := strict.Next()
		require.NoError(t, err)
		assert.Equal(t, kind, r.WarcRecord.Type())
		require.NoError(t, r.Close())
	}
}

func TestNoCredentialIsKept(t *testing.T) {
	server, path := site(t), filepath.Join(t.TempDir(), "a.warc")
	req := &components.Request{
		Method: http.MethodPost, URL: strings.Replace(server.URL, "//", "//me:hush@", 1) + "/api?api_key=hush",
		Header: http.Header{"Authorization": {"hush"}, "X-Odd": {"hush"}}, Body: []byte(`{"password":"hush"}`),
	}
	assert.NotContains(t, string(record(t, path, req)), "hush")
	assert.Equal(t, "/api19", body(t, archive.Replay(path, nil), req))
}

func TestAnArchiveThatWasCutAnywhereIsResumed(t *testing.T) {
	server := site(t)
	for _, name := range []string{"a.warc.gz", "a.warc"} {
		path := filepath.Join(t.TempDir(), name)
		first := len(record(t, path, get(server.URL+"/1")))
		whole := record(t, path, get(server.URL+"/2"))
		for cut := len(whole) - 1; cut > first; cut -= 61 {
			require.NoError(t, os.WriteFile(path, whole[:cut], 0o600))
			record(t, path, get(server.URL+"/2"))
			r := archive.Replay(path, nil)
			assert.Equal(t, "/10/20", body(t, r, get(server.URL+"/1"))+body(t, r, get(server.URL+"/2")), "cut at %d", cut)
		}
	}
}

func TestABadArchiveIsRefusedWithItsPlace(t *testing.T) {
	server, path := site(t), filepath.Join(t.TempDir(), "a.warc.gz")
	good := record(t, path, get(server.URL+"/1"))
	flipped := bytes.Clone(good)
	flipped[len(flipped)-6] ^= 1
	for want, data := range map[string][]byte{
		"is cut short, in the record at byte":     good[:len(good)-20],
		fmt.Sprintf("read at byte %d", len(good)): append(bytes.Clone(good), "something else"...),
		"checksum":                                   flipped,
		"at byte 0: no WARC record begins here":      []byte("https://a.test/\n"),
		"holds no HTTP responses":                    nil,
		"at byte 0: the record has no valid Content": []byte("WARC/1.0\r\nContent-Length: -1\r\n\r\n"),
	} {
		require.NoError(t, os.WriteFile(path, data, 0o600))
		require.ErrorContains(t, archive.Replay(path, nil).Check(), want)
	}
	require.NoError(t, os.WriteFile(path, flipped, 0o600))
	require.ErrorContains(t, archive.Record(sender.HTTP(nil), path).Open(t.Context()), "checksum")
}

func TestAnArchiveCompressedAsAWholeIsRead(t *testing.T) {
	server, path := site(t), filepath.Join(t.TempDir(), "a.warc")
	require.NoError(t, os.WriteFile(path+".gz", packed(record(t, path, get(server.URL+"/1"), get(server.URL+"/2"))), 0o600))
	assert.Equal(t, "/20", body(t, archive.Replay(path+".gz", nil), get(server.URL+"/2")))
}

func TestWgetsArchive(t *testing.T) {
	if _, err := exec.LookPath("wget"); err != nil {
		testenv.Missing(t, "wget")
	}
	server, dir := site(t), t.TempDir()
	wget := exec.CommandContext(t.Context(), "wget", "--no-config", "--no-proxy", "-q", "-r", "-p", "--warc-file=site", server.URL+"/")
	wget.Dir = dir
	require.NoError(t, wget.Run())
	server.Close()

	r := archive.Replay(filepath.Join(dir, "site.warc.gz"), nil)
	assert.Equal(t, []string{server.URL + "/", server.URL + "/packed", server.URL + "/target"}, urls(t, r.Starts()))
	assert.Equal(t, "unpacked", body(t, r, get(server.URL+"/packed")))
	assert.Len(t, body(t, r, get(server.URL+"/large")), len(large))
}

func TestASloppyServersArchivedAnswersAreReadAsLiveOnesAre(t *testing.T) {
	for name, answer := range map[string]string{
		"bare line feeds":       "HTTP/1.1 200 OK\nTransfer-Encoding: chunked\n\n3\ntea\n0\n\n",
		"a lower-case protocol": "\r\nhttp/1.1 200 OK\r\nno colon\r\n\r\ntea",
		"an interim answer":     "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\n\r\ntea",
		"joined chunks":         "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\ntea",
	} {
		t.Run(name, func(t *testing.T) {
			const record = "WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: http://shop.test/%s\r\nContent-Length: %d\r\n\r\n%s\r\n\r\n"
			const notHTTP = "SSH-2.0\r\n\r\n"
			data := fmt.Sprintf(record, "other", len(notHTTP), notHTTP) + fmt.Sprintf(record, "", len(answer), answer)
			path := filepath.Join(t.TempDir(), "a.warc")
			require.NoError(t, os.WriteFile(path, []byte(data), 0o600))
			assert.Equal(t, "tea", body(t, archive.Replay(path, nil), get("http://shop.test/")))
		})
	}
}
