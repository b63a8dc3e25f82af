package sender_test

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkSend sets the sender beside a bare net/http loop. Both figures
// include the server's work.
func BenchmarkSend(b *testing.B) {
	for _, size := range []int{1 << 10, 12 << 10, 100 << 10} {
		for _, coding := range []string{"", "gzip"} {
			var page strings.Builder
			for i := 0; page.Len() < size; i++ {
				fmt.Fprintf(&page, `<li><a href="/item/%d">Item %x</a></li>`, i, i*i)
			}
			body := []byte(page.String())
			if coding != "" {
				body = []byte(pack(coding, page.String()))
			}
			url := serve(b, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", "text/html")
				w.Header().Set("Content-Length", strconv.Itoa(len(body)))
				if coding != "" {
					w.Header().Set("Content-Encoding", coding)
				}
				_, _ = w.Write(body)
			}).URL + "/page"
			name := fmt.Sprintf("%dKiB%s", size>>10, coding)
			b.Run(name+"/sender", func(b *testing.B) {
				c := client(b, nil)
				for b.Loop() {
					_, err := c.Send(b.Context(), &request{URL: url})
					require.NoError(b, err)
				}
			})
			b.Run(name+"/bare", func(b *testing.B) {
				c := &http.Client{Transport: &http.Transport{}}
				defer c.CloseIdleConnections()
				for b.Loop() {
					resp, err := c.Get(url)
					require.NoError(b, err)
					_, _ = io.ReadAll(resp.Body)
					resp.Body.Close()
				}
			})
		}
	}
}
