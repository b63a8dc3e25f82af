package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"github.com/xuri/excelize/v2"
)

// serveEcho answers with a JSON list of one object, which describes the request.
func serveEcho(t *testing.T) string {
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `[{"request": %q}]`, strings.Join(strings.Fields(fmt.Sprintln(
			r.Method, r.URL, r.Header.Get("Content-Type"), r.Header.Get("Cookie"), r.Header.Get("Authorization"), string(body))), " "))
	})
}

func echoed(t *testing.T, args ...string) (requests []string) {
	out := expect(t, exitComplete, append(args, "--each", "path:@this", "--delay", "0", "--ordered", "--no-state", "-o", "-")...).stdout
	for line := range strings.Lines(out) {
		requests = append(requests, gjson.Get(line, "request").Str)
	}
	return requests
}

func TestMethodsAndBodies(t *testing.T) {
	site := serveEcho(t)
	write(t, "query.json", "\ufeff{\"page\": [1-2]}\r\n")
	const form = "application/x-www-form-urlencoded"
	assert.Equal(t, []string{`PUT / application/json {"page": 1}`, `PUT / application/json {"page": 2}`},
		echoed(t, "scrape", site, "-X", "put", "--json", "@query.json"))
	assert.Equal(t, []string{"POST / " + form + " a=1&b=x", "POST / " + form + " a=1&b=y"}, echoed(t, "scrape", site, "-d", "a=1", "-d", "b={x,y}"))
	assert.Equal(t, []string{"POST / text/xml <a/>"}, echoed(t, "scrape", site, "-d", "<a/>", "-H", "Content-Type: text/xml"))
	assert.Contains(t, expect(t, exitComplete, "fetch", site, "-d", "a=1").stdout, "a=1")

	write(t, "job.yaml", "urls: "+site+"\ndata: {q: salt & pepper}")
	assert.Equal(t, []string{"POST / " + form + " q=salt+%26+pepper"}, echoed(t, "run", "job.yaml"))
	assert.Contains(t, expect(t, exitUsage, "scrape", site, "--json", "{\n a: 1}").stderr, "--json: the body is not JSON: line 2, character 2")
	assert.Contains(t, expect(t, exitUsage, "scrape", site, "--follow", "path:n::body(n)").stderr, "--json or --data")
}

func TestAGraphQLAPIWithCursorsAndAToken(t *testing.T) {
	site := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Header.Get("Authorization") != "Bearer hunter2" || gjson.GetBytes(body, "variables.first").Raw != "1" {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		n := len(gjson.GetBytes(body, "variables.after").Str) + 1
		fmt.Fprintf(w, `{"data": {"nodes": [{"price": %d, "count": 2}], "end": %q}}`, n, strings.Repeat("c", n%4))
	})
	t.Setenv("TOKEN", "hunter2")
	write(t, "job.yaml", "urls: "+site+`
headers: {Authorization: "Bearer ${TOKEN}"}
json:
  query: |
    query($after: String) { nodes(after: $after) {price,count} }
  variables: {first: 1}
each: path:data.nodes
follow: path:data.end::body(variables.after)
fields: [price:int=path:price, count:int=path:count, total=expr:price * count]
where: total > 2
delay: 0
output: out.csv`)
	assert.Contains(t, expect(t, exitComplete, "run", "job.yaml").stderr, "1 left out by --where")
	assert.Equal(t, [][]string{{"2", "2", "4"}, {"3", "2", "6"}, {"4", "2", "8"}}, rows(t, "out.csv"))
	assert.Contains(t, expect(t, exitUsage, "run", "job.yaml", "--where", "totl > 2").stderr, "did you mean total?")
}

func TestACurlCommandBecomesAJobWithoutItsSecrets(t *testing.T) {
	site := serveEcho(t)
	expect(t, exitComplete, "new", "api", "--curl", "curl '"+site+`/?api_key=hunter1&f={a,b}' -H 'authorization: Bearer hunter2' -b 'sid=hunter3'`+
		` -H 'content-type: application/json' -H 'if-none-match: x' --data-raw '{"password":"hunter4","re":"[a-z]${x}"}'`)
	assert.NotContains(t, read(t, "api.yaml"), "hunter")
	assert.NotContains(t, read(t, "api.yaml"), "if-none-match")
	for line := range strings.Lines(read(t, "api.env")) {
		name, value, _ := strings.Cut(strings.TrimPrefix(line, "export "), "=")
		t.Setenv(name, strings.Trim(value, "'\n"))
	}
	assert.Equal(t, []string{`POST /?api_key=hunter1&f={a,b} application/json sid=hunter3 Bearer hunter2 {"password":"hunter4","re":"[a-z]${x}"}`},
		echoed(t, "run", "api.yaml"))
}

func TestCookiesFromAFile(t *testing.T) {
	site := serveEcho(t)
	write(t, "cookies.txt", "127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\t1\n.bank.test\tTRUE\t/\tFALSE\t0\tpin\t2\n")
	assert.Equal(t, []string{"GET / sid=1"}, echoed(t, "scrape", site, "--cookies", "cookies.txt"))
	write(t, "cookies.txt", "sid=1")
	assert.Contains(t, expect(t, exitUsage, "scrape", site, "--cookies", "cookies.txt").stderr, "cookies.txt:1:")
}

func TestCountingPages(t *testing.T) {
	site := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if at := r.FormValue("at"); at == "0" || at == "20" {
			fmt.Fprintf(w, "<p>%s</p>", at)
		} else {
			http.NotFound(w, r)
		}
	})
	r := expect(t, exitComplete, "scrape", site, "--page", "at=0:20", "--each", "p", "--delay", "0")
	assert.Equal(t, `{"text":"0"}`+"\n"+`{"text":"20"}`+"\n", r.stdout)
	assert.NotContains(t, r.stderr, "broken")
	assert.Contains(t, expect(t, exitUsage, "scrape", site, "--page", "at").stderr, "--page needs --each")
}

func TestSavedPagesAndWorkbooks(t *testing.T) {
	site := serveEcho(t)
	require.NoError(t, os.MkdirAll("saved/more", 0o777))
	write(t, "list.html", `<li><a href="saved/a.html">a</a>`)
	write(t, "saved/a.html", "<meta charset=latin1><h1>caf\xe9</h1>")
	write(t, "saved/more/b.htm", `<h1>b</h1>`)
	for _, input := range [][]string{{"saved"}, {"-i", "saved"}, {"saved/a.html", "./saved/more"}} {
		assert.Equal(t, `{"h":"café"}`+"\n"+`{"h":"b"}`+"\n", expect(t, exitComplete, append([]string{"scrape", "-f", "h=h1", "--ordered"}, input...)...).stdout)
	}
	assert.Contains(t, expect(t, exitComplete, "scrape", "list.html", "--each", "li", "--detail", "a", "-f", "h=h1").stdout, "café")
	assert.Contains(t, expect(t, exitUsage, "scrape", "lost.html").stderr, "lost.html")

	book := excelize.NewFile()
	require.NoError(t, book.SetSheetCol("Sheet1", "B2", &[]string{"Website", site + "/a"}))
	require.NoError(t, book.SaveAs("sites.xlsx"))
	assert.Equal(t, []string{"GET /a"}, echoed(t, "scrape", "-i", "sites.xlsx"))
}

func TestALenientFieldKeepsItsRowAndIsCounted(t *testing.T) {
	site := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<p>1<p>ask<p>call") })
	r := expect(t, exitComplete, "scrape", site, "--each", "p", "-f", "n:int=.::lenient", "--delay", "0")
	assert.Equal(t, []string{`{"n":1}`, `{"n":null}`, `{"n":null}`}, strings.Fields(r.stdout))
	assert.Contains(t, r.stderr, "Values of n that did not convert: 2")
}

func TestAMissingPageIsNotTheListingsEnd(t *testing.T) {
	scrape := func(status int, pages ...string) result {
		site := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if page := r.URL.Query().Get("p"); slices.Contains(pages, page) {
				fmt.Fprintf(w, "<li>a%s<li>b%[1]s", page)
			} else {
				http.NotFound(w, r)
			}
		})
		return expect(t, status, "scrape", site, "--page", "p", "--each", "li", "--delay", "0")
	}
	assert.Contains(t, scrape(exitComplete, "1", "2").stdout, "b2")

	r := scrape(exitFailures, "1", "2", "4", "5")
	assert.Contains(t, r.stdout, "b5")
	assert.Contains(t, r.stderr, "p=4: the listing's page before this one is missing (HTTP 404)")
}
