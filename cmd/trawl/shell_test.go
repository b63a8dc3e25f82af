package main

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

const teas = `<title>Teas</title><ul><li class="tea"><b>Sencha</b> <i>4.50</i><li class="tea"><b>Assam</b></ul><img src="a.png">
<p>` + "\x1b[2J\u009b" + `</p><script>stock = {"Oolong": 3}</script>`

func piped(t *testing.T, input string, args ...string) result {
	var stdout, stderr bytes.Buffer
	status := run(t.Context(), args, strings.NewReader(input), &stdout, &stderr)
	return result{status, stdout.String(), stderr.String()}
}

func TestShellAnswers(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "teas.html", teas)
	for line, want := range map[string]string{
		"b":                                "  1  Sencha\n  2  Assam\n",
		"count(//li)":                      "  1  2\n",
		"img":                              "  1  <img src=\"a.png\"/>\n",
		"markup i":                         "  1  <i>4.50</i>\n",
		"p":                                `  1  \x1b[2J\u009b` + "\n",
		"-f x=p":                           `  1  {"x":"\u001b[2J\u009b"}` + "\n",
		"each li\ni":                       "2 blocks\n  1  4.50\n  2  (no match)\n",
		"each li\neach\ntitle":             "2 blocks\n  1  Teas\n",
		"price:float=i":                    "  1  {\"price\":4.5}\n",
		"-f title -f all:[]text=ul li b":   "  1  {\"title\":\"Teas\",\"all\":[\"Sencha\",\"Assam\"]}\n",
		`--each li -f 'n=b:contains("A")'`: "  1  {\"n\":\"Sencha\"}\n  2  {\"n\":\"Assam\"}\n",
		"status":                           "  1  {\"status\":200}\n",
		"find assam":                       "--each .tea -f value=b\n    in 2 of 2 blocks: Sencha | Assam\n",
		"quit\nb":                          "",
	} {
		assert.Equal(t, result{stdout: want}, call(t, "shell", "teas.html", "-c", line), line)
		assert.Equal(t, result{stdout: want}, piped(t, "\uFEFF"+strings.ReplaceAll(line, "\n", "\r\n"), "shell", "teas.html"), line)
	}
	assert.Equal(t, result{stdout: "  1  Teas\n"}, piped(t, teas, "shell", "-", "-c", "title"))
}

func TestShellFaultsSetTheStatusAndStopNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "teas.html", teas)
	for line, want := range map[string]result{
		"table":            {status: exitImpossible, stderr: "no match"},
		"each table":       {status: exitImpossible, stderr: "no match"},
		"n:int=b":          {status: exitImpossible, stderr: `"Sencha"`},
		"find Oolong":      {status: exitImpossible, stderr: "only in a script: open the page with --render"},
		"li[":              {status: exitUsage, stderr: "closing ]"},
		"-f titel":         {status: exitUsage, stderr: `did you mean "title"`},
		"--follow a":       {status: exitUsage, stderr: "-f and --each"},
		"open absent.html": {status: exitUsage, stderr: "no file absent.html"},
	} {
		r := expect(t, want.status, "shell", "teas.html", "-c", line, "-c", "title")
		assert.Contains(t, r.stderr, want.stderr, line)
		assert.Equal(t, "  1  Teas\n", r.stdout, line)
	}
}

func TestShellReadsJSONAndXML(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "teas.json", `{"teas":[{"name":"Sencha"},{"name":"Assam"}]}`)
	write(t, "teas.xml", `<teas><Tea><link>a</link></Tea></teas>`)
	r := expect(t, exitImpossible, "shell", "teas.json", "-c", "each path:teas\npath:name\nname\neach\nopen teas.xml\n//Tea/link")
	assert.Equal(t, "2 blocks\n  1  Sencha\n  2  Assam\n  1  a\n", r.stdout)
	assert.Contains(t, r.stderr, "write path:name")
}

func TestShellKeepsHeadersToTheFirstHost(t *testing.T) {
	echo := func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "<p>%s key=%s", r.URL.Path, r.Header.Get("X-Key"))
	}
	first, other := serve(t, echo), serve(t, echo)
	r := expect(t, exitComplete, "shell", first, "-H", "X-Key: k", "-c", "open next\np\nopen "+other+"/away\np")
	assert.Equal(t, "  1  /next key=k\n  1  /away key=\n", r.stdout)
}

func TestHistoryOutlastsASessionWithoutPasswords(t *testing.T) {
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "LocalAppData"} {
		t.Setenv(name, t.TempDir())
	}
	h := openHistory()
	for _, line := range []string{"h1", "h1", " ", "open https://me:s3cret@shop.test/"} {
		h.Add(line)
	}
	h = openHistory()
	if assert.Equal(t, 2, h.Len()) {
		assert.Equal(t, "h1", h.At(1))
		assert.Regexp(t, `^open https://.*shop.test/$`, h.At(0))
		assert.NotContains(t, h.At(0), "s3cret")
	}
}
