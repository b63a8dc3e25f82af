package job

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/browser"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/internal/testkit/testenv"
)

func TestAutoCountsWhatARouteLacks(t *testing.T) {
	j := &Job{
		Reading: Reading{Each: "li", Fields: []Field{{Name: "name", Selector: "b"}, {Name: "price", Selector: "i"}}},
		Routes:  []Route{{Path: "/about", Reading: Reading{Fields: []Field{{Name: "head", Selector: "h1"}}}}},
	}
	missing := func(path, body string) int {
		url := "http://shop.test" + path
		return j.missing()(&components.Response{Request: &components.Request{URL: url}, URL: url, StatusCode: http.StatusOK, Body: []byte(body)})
	}
	assert.Zero(t, missing("/", "<li><b>tea</b><i>3</i><li><b>cake</b>"))
	assert.Positive(t, missing("/", "<li><b>tea</b><i></i>"), "a placeholder")
	assert.Greater(t, missing("/", "<h1>Shop</h1>"), missing("/", "<li>"))
	assert.Zero(t, missing("/about/us", "<h1>Shop</h1>"))

	j = &Job{}
	assert.Positive(t, missing("/", "<title>App</title>Loading"))
	assert.Zero(t, missing("/", "<title>App</title>"+strings.Repeat("word ", 200)))
}

func TestOnlyWhatChangesPagesChangesTheVersion(t *testing.T) {
	version := func(r Rendering) string {
		_, v, err := (&Job{Fetching: Fetching{Rendering: r}}).identity()
		require.NoError(t, err)
		return v
	}
	always := version(Rendering{Render: RenderAlways})
	assert.NotEqual(t, always, version(Rendering{}))
	assert.NotEqual(t, always, version(Rendering{Render: RenderAlways, Click: "button"}))
	assert.Equal(t, always, version(Rendering{Render: RenderAlways, Tabs: 2, Browser: "chrome"}))
}

// The session lapses between the page and its data, and the script must echo a
// cookie that the login set.
func TestRenderingWithALoginAndACache(t *testing.T) {
	if browser.Render(sender.HTTP(nil), nil).Check() != nil {
		testenv.Missing(t, "Chromium")
	}
	var logins atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		session, _ := r.Cookie("session")
		switch {
		case r.URL.Path == "/login" && r.Method == http.MethodPost:
			w.Header()["Set-Cookie"] = []string{"session=" + strings.Repeat("s", int(logins.Add(1))) + "; HttpOnly", "token=t"}
			fmt.Fprint(w, "Welcome")
		case r.URL.Path == "/login":
			fmt.Fprint(w, "<form method=post><input name=user><input type=password name=password></form>")
		case r.URL.Path == "/":
			w.Header().Set("Etag", `"1"`)
			fmt.Fprint(w, `<body><script>fetch("/data?" + document.cookie).then(r => r.text()).then(t => document.body.innerHTML = t)</script>`)
		case r.URL.Path == "/data" && session != nil && session.Value != "s" && r.URL.RawQuery == "token=t":
			fmt.Fprint(w, "<b>tea</b>")
		default:
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer server.Close()

	j := &Job{Sources: Sources{URLs: []string{server.URL}}, Reading: Reading{Fields: []Field{{Name: "name", Selector: "b"}}}}
	j.Login = &Login{URL: server.URL + "/login", Values: map[string]string{"user": "u", "password": "p"}}
	j.Render, j.RenderTimeout, j.Cache = RenderAuto, new(Duration(2*time.Minute)), Path(t.TempDir())
	run := func() string {
		var out bytes.Buffer
		r, err := j.Prepare(&Options{Stdout: &out})
		require.NoError(t, err)
		_, err = r.Run(t.Context())
		require.NoError(t, err)
		return out.String()
	}
	assert.JSONEq(t, `{"name": "tea"}`, run())
	assert.EqualValues(t, 2, logins.Load())

	server.Close()
	j.Offline, j.Browser = true, filepath.Join(os.TempDir(), "no-browser")
	assert.JSONEq(t, `{"name": "tea"}`, run())
}
