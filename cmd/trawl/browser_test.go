//go:build unix

package main

import (
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// serveApp serves a page that a script fills from an API, and a login that a script draws.
func serveApp(t *testing.T) string {
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch r.URL.Path {
		case "/":
			fmt.Fprint(w, `<body><script>fetch("/api?ids[]=1", {method: "POST", body: '{"q":"{a,b}","n":[1]}',
				headers: {"Content-Type": "application/json", Authorization: "Bearer sesame", "X-Shop": "it's"}})
				.then(r => r.json()).then(data => document.body.innerHTML = data.teas.map(tea => "<p>" + tea.name).join(""))</script>`)
		case "/login":
			fmt.Fprint(w, `<body><script>document.body.innerHTML = "<form><input type=password></form>";
				onsubmit = e => { e.preventDefault(); localStorage.token = e.target[0].value; document.body.innerHTML = "<h1>Welcome" }</script>`)
		case "/api":
			if r.Header.Get("Authorization") != "Bearer sesame" || r.Method == http.MethodPost && string(body)+r.Header.Get("X-Shop") != `{"q":"{a,b}","n":[1]}it's` {
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, `{"teas": [{"name": "Sencha"}, {"name": "Assam"}]}`)
		default:
			http.NotFound(w, r)
		}
	})
}

func TestFindPrintsTheCommandThatScrapesAPagesData(t *testing.T) {
	findChromium(t)
	url := serveApp(t)
	assert.Contains(t, expect(t, exitComplete, "fetch", url, "--render", "always", "--render-timeout", "2m").stderr, "POST "+url+"/api?ids[]=1")

	found := expect(t, exitComplete, "shell", url, "--render", "always", "--render-timeout", "2m", "-c", "find Assam").stdout
	assert.NotContains(t, found, "sesame")
	command := regexp.MustCompile(`(?m)^trawl (scrape .*)`).FindStringSubmatch(found)
	require.NotNil(t, command, found)
	self := child(t)
	sh := exec.CommandContext(t.Context(), "sh", "-c", shellQuote(self.Path)+" "+command[1])
	sh.Env = append(self.Environ(), "TRAWL_AUTHORIZATION=Bearer sesame")
	out, err := sh.Output()
	require.NoError(t, err, command[0])
	assert.Equal(t, `{"name":"Sencha"}`+"\n"+`{"name":"Assam"}`+"\n", string(out))
}

func TestAJobLogsInWithSteps(t *testing.T) {
	findChromium(t)
	url := serveApp(t)
	write(t, "job.yaml", fmt.Sprintf(`
urls: %[1]s/api
each: path:teas
render-timeout: 2m
login:
  url: %[1]s/login
  headers:
    Authorization: Bearer {token}
  steps:
    - fill: input
      with: sesame
    - press: Enter
    - wait: h1
`, url))
	assert.Contains(t, expect(t, exitComplete, "run", "job.yaml").stdout, "Assam")
}
