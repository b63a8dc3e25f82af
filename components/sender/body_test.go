package sender_test

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/internal/testkit/testenv"
	"github.com/trawl/trawl/internal/web/fault"
)

func pack(coding, text string) string {
	var out bytes.Buffer
	var w io.WriteCloser
	switch coding {
	case "gzip":
		w, _ = gzip.NewWriterLevel(&out, gzip.BestSpeed)
	case "deflate":
		w = zlib.NewWriter(&out)
	case "bare":
		w, _ = flate.NewWriter(&out, flate.BestSpeed)
	case "br":
		w = brotli.NewWriterOptions(&out, brotli.WriterOptions{Quality: 1, LGWin: 16})
	case "zstd":
		w, _ = zstd.NewWriter(&out, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<16))
	}
	_, _ = io.WriteString(w, text)
	w.Close()
	return out.String()
}

// mirror returns a maker of requests whose answer is their own body, under a coding.
func mirror(t *testing.T) func(coding, body string) *request {
	base := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if coding := r.Header.Get("X-Coding"); coding != "" {
			w.Header().Set("Content-Encoding", coding)
		}
		w.Header().Set("Content-Length", strconv.Itoa(len(body)))
		_, _ = w.Write(body)
	}).URL
	return func(coding, body string) *request {
		return &request{Method: "POST", URL: base, Body: []byte(body), Header: http.Header{"X-Coding": {coding}, "Accept-Encoding": {"gzip, br"}}}
	}
}

func TestCodingsAreUndone(t *testing.T) {
	text := strings.Repeat("<p>green tea</p>", 300) + "</html>"
	zipped := pack("gzip", text)
	var unclosed bytes.Buffer
	w := gzip.NewWriter(&unclosed)
	_, _ = io.WriteString(w, text)
	w.Flush()

	answer, c := mirror(t), client(t, nil)
	for name, tc := range map[string][2]string{
		"gzip": {"gzip", zipped}, "x-gzip": {"X-Gzip", zipped}, "br": {"br", pack("br", text)}, "zstd": {"zstd", pack("zstd", text)},
		"zlib": {"deflate", pack("deflate", text)}, "bare deflate": {"deflate", pack("bare", text)},
		"stacked": {"gzip, br", pack("br", zipped)}, "no coding": {"UTF-8", text}, "mislabelled": {"gzip", text},
		"never closed": {"gzip", unclosed.String()}, "wrong sum": {"gzip", zipped[:len(zipped)-8] + "12345678"},
		"trailing junk": {"gzip", zipped + "<!-- served in 3 ms -->"}, "no sum": {"gzip", zipped[:len(zipped)-8]}, "two members": {"gzip", pack("gzip", text[:9]) + pack("gzip", text[9:])},
	} {
		assert.Equal(t, text, string(send(t, c, answer(tc[0], tc[1])).Body), name)
	}
	assert.Empty(t, send(t, c, answer("gzip", "")).Body)
	assert.Empty(t, send(t, c, answer("gzip", zipped)).Header.Get("Content-Encoding"))
	_ = fails(t, c, answer("gzip", zipped[:10]+"\xff\xff\xff\xff"), fault.Other)
	_ = fails(t, c, answer("compress", text), "content coding")
	_ = fails(t, c, answer("gzip,gzip,gzip,gzip,gzip", zipped), "content coding")
}

func TestBodiesSurviveAnyCodingsAndLaterExchanges(t *testing.T) {
	answer, c := mirror(t), client(t, nil)
	kept := map[*components.Response]string{}
	rapid.Check(t, func(rt *rapid.T) {
		text := "<" + rapid.String().Draw(rt, "text")
		codings := rapid.SliceOfN(rapid.SampledFrom([]string{"gzip", "deflate", "br", "zstd"}), 0, 2).Draw(rt, "codings")
		body := text
		for _, coding := range codings {
			body = pack(coding, body)
		}
		resp, err := c.Send(t.Context(), answer(strings.Join(codings, ", "), body))
		require.NoError(rt, err)
		require.Equal(rt, text, string(resp.Body))
		kept[resp] = text
	})
	for resp, text := range kept {
		assert.Equal(t, text, string(resp.Body))
	}
}

func TestPublicCompressedSamples(t *testing.T) {
	answer, c := mirror(t), client(t, nil)
	decode := func(name, coding string) string {
		data, err := os.ReadFile(testenv.Data(t, "links", "compressed", name))
		require.NoError(t, err)
		return string(send(t, c, answer(coding, string(data))).Body)
	}
	for name, coding := range map[string]string{
		"gzip": "gzip", "gzip-deflate": "gzip, deflate", "gzip-deflate-gzip": "gzip, deflate, gzip", "br": "br",
		"zstd-static-content-size": "zstd", "zstd-static-no-content-size": "zstd", "zstd-streaming-no-content-size": "zstd",
	} {
		assert.Len(t, decode("html-"+name+".bin", coding), 74837, name)
	}
	assert.Len(t, decode("html-rawdeflate.bin", "deflate"), 74840)
	assert.Len(t, decode("html-zlibdeflate.bin", "deflate"), 74840)
	assert.Equal(t, decode("feed-sample1.xml", ""), decode("feed-sample1.xml.gz", "gzip"))
	assert.Contains(t, decode("truncated-crc-error.gz", "gzip"), "</body>\n</htm") // Go holds back the last byte that zlib gives
	assert.Contains(t, decode("truncated-crc-error-short.gz", "gzip"), "</html>")
	page := components.Response{Header: http.Header{"Content-Type": {"text/html; charset=cp1252"}}, Body: []byte(decode("unexpected-eof.gz", "gzip"))}
	assert.Equal(t, decode("unexpected-eof-output.txt", ""), page.Text())
}

func TestCutBodiesFail(t *testing.T) {
	zipped := pack("gzip", strings.Repeat("tea and more tea ", 5000))
	for name, answer := range map[string]string{
		"short":            "Content-Length: 5000\r\n\r\n" + strings.Repeat("x", 2000),
		"no last chunk":    "Transfer-Encoding: chunked\r\n\r\n3\r\ntea\r\n",
		"short gzip":       "Content-Encoding: gzip\r\nContent-Length: 5000\r\n\r\n" + zipped[:len(zipped)-20],
		"nothing of gzip":  "Content-Encoding: gzip\r\nContent-Length: 5000\r\n\r\n",
		"gzip until close": "Content-Encoding: gzip\r\n\r\n" + zipped[:len(zipped)-20],
	} {
		t.Run(name, func(t *testing.T) {
			_ = fails(t, client(t, nil), &request{URL: serveRaw(t, "HTTP/1.1 200 OK\r\n"+answer).URL}, fault.Cut)
		})
	}
	moved := serveRaw(t, "HTTP/1.1 302 Found\r\nLocation: /100%\r\nContent-Length: 50\r\n\r\n")
	assert.Equal(t, "/100%", send(t, client(t, nil), &request{URL: moved.URL}).Header.Get("Location"))
}

func TestBodyLimitCountsDecodedBytes(t *testing.T) {
	const limit = 1 << 16
	answer, c := mirror(t), client(t, &sender.Options{MaxBody: limit})
	full := strings.Repeat("x", limit)
	assert.Len(t, send(t, c, answer("", full)).Body, limit)
	assert.Len(t, send(t, c, answer("gzip", pack("gzip", full))).Body, limit)
	assert.ErrorContains(t, fails(t, c, answer("", full+"x"), "body limit"), "MaxBody")
	for _, coding := range []string{"gzip", "deflate", "br", "zstd"} {
		_ = fails(t, c, answer(coding, pack(coding, full+full)), "body limit")
		assert.Equal(t, "tea", string(send(t, c, answer(coding, pack(coding, "tea"))).Body), "a decoder left midway is reused")
	}
}

func TestUnwantedTypesAreDroppedAtTheirHeaders(t *testing.T) {
	base := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "video/mp4")
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}).URL
	resp := send(t, client(t, nil), &request{URL: base, Expect: components.PageContent})
	assert.Equal(t, 200, resp.StatusCode)
	assert.Empty(t, resp.Body)
}

func sinkTo(buf *bytes.Buffer) crawl.Sink {
	return func(*components.Response) (io.Writer, error) {
		buf.Reset()
		return buf, nil
	}
}

func TestDownloadsAreLimitedBySilenceAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		download := func(gap time.Duration) (string, error) {
			c := client(t, &sender.Options{MaxBody: 2, Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
				body, w := io.Pipe()
				go func() {
					for range 5 {
						select {
						case <-time.After(gap):
							fmt.Fprint(w, "x")
						case <-r.Context().Done():
						}
					}
					w.CloseWithError(r.Context().Err())
				}()
				return &http.Response{StatusCode: http.StatusOK, Body: body, ContentLength: -1}, nil
			})})
			var file bytes.Buffer
			_, err := c.Send(crawl.WithSink(t.Context(), sinkTo(&file)), &request{URL: "http://localhost/big"})
			return file.String(), err
		}
		file, err := download(29 * time.Second)
		require.NoError(t, err)
		assert.Equal(t, "xxxxx", file)
		_, err = download(31 * time.Second)
		assert.Equal(t, fault.Timeout, fault.Of(err))
	})
}
