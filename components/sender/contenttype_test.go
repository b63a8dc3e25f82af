package sender_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheLastContentTypeCounts(t *testing.T) {
	base := serve(t, func(w http.ResponseWriter, r *http.Request) { w.Header()["Content-Type"] = r.Header["Wanted"] }).URL
	for want, headers := range map[string][]string{
		"text/html; charset=koi8-r": {"text/html; charset=utf-8", "text/html; charset=koi8-r"},
		"text/html; charset=gbk":    {"text/html;charset=GBK, text/html", "*/*"},
		"application/json":          {"text/html; charset=latin1", "application/json"},
		`text/plain; name="a, b/c"`: {`text/plain; name="a, b/c"`},
		"text/html, charset=koi8-r": {"text/html, charset=koi8-r"},
	} {
		resp := send(t, client(t, nil), &request{URL: base, Header: http.Header{"Wanted": headers}})
		assert.Equal(t, []string{want}, resp.Header["Content-Type"])
	}
}
