package job_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/trawl/trawl/factory/job"
)

func load(t require.TestingT, text string) (*job.Job, error) {
	require.NoError(t, os.WriteFile("job.yaml", []byte(text), 0o600))
	return job.Load("job.yaml")
}

const clean = `urls:
  - https://shop.test/
fields:
  - url
  - name=h3 a
  - price:float=.price
output: out.csv
delay: 500ms
max-pages: 1000
ignore-robots: true
key: url, name
headers: "Accept-Language: de"
`

func TestAJobMeansTheSameHoweverItIsWritten(t *testing.T) {
	t.Chdir(t.TempDir())
	want, err := load(t, clean)
	require.NoError(t, err)
	assert.Equal(t, job.Field{Name: "price", Type: "float", Selector: ".price"}, want.Fields[2])
	assert.Equal(t, job.Duration(500*time.Millisecond), *want.Delay)

	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"Windows":  "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":   utf16,
		"document": "# Prices\n\n---\n" + clean + "\n\n# the end\n",
		"mappings": `URL: https://shop.test/ # ours
Fields:
  url:
  name: h3 a
  price: {selector: .price, type: float}
outputs: [out.csv]
delay: 0.5
MAX_PAGES: 1_000
ignoreRobots: Yes
key: [url, name]
header:
  Accept-Language: de
`,
	} {
		got, err := load(t, text)
		require.NoError(t, err, name)
		assert.Equal(t, want, got, name)
	}
}

func TestMistakesAreReportedWithTheirLines(t *testing.T) {
	t.Chdir(t.TempDir())
	for text, want := range map[string]string{
		"urls: a.test\nmax-pagse: 3":                       "job.yaml:2: max-pagse: unknown key; did you mean max-pages?",
		"routes:\n  - host: a.test\n    delay: 1s":         "job.yaml:3: delay: unknown key here; it belongs at the top",
		"\n\neach: 'li['":                                  "job.yaml:3: each: ",
		"fields:\n  a: h1\n  b: //a]":                      "job.yaml:3: b: ",
		"fields:\n  - titel":                               `job.yaml:2: fields: `,
		"fields:\n  title: #name":                          "job.yaml:2: title: YAML takes #name for a comment",
		"fields:\n  price: div #price":                     "job.yaml:2: price: YAML takes #price for a comment",
		"fields:\n  price:\n    selector: div #price":      "job.yaml:3: selector: YAML takes #price for a comment",
		"each: #list li\nkey: a":                           "job.yaml:1: each: YAML takes #list li for a comment",
		"each: [data-id]":                                  "job.yaml:1: each: it takes one value, not a list",
		"delay: soon":                                      `job.yaml:1: delay: "soon" is not a length of time`,
		"max-pages: 1.000":                                 `job.yaml:1: max-pages: "1.000" is not a whole number`,
		"max-pages: 1\nmax_pages: 2":                       "job.yaml:2: max_pages: it was given on line 1 already",
		"login:\n  values:\n    password: ${TRAWL_ABSENT}": "job.yaml:3: password: the environment variable TRAWL_ABSENT is not set",
		"urls: a.test\n---\nurls: b.test":                  "job.yaml:3: a second document",
		"fields:\n  link: @href":                           "job.yaml:2: ",
		"just some words":                                  "job.yaml:1: the job: ",
	} {
		_, err := load(t, text)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestSecretsComeFromTheEnvironmentAndPathsFromTheFile(t *testing.T) {
	t.Setenv("PIN", "007: #x")
	path := filepath.Join(t.TempDir(), "prices.yaml")
	require.NoError(t, os.WriteFile(path, []byte(`
output: [out.csv, "-", "postgres://db.test/x"]
login: {url: "https://a.test/", values: {pin: "${PIN}", code: 007, plain: "$${PIN}"}}
routes:
  - &first {host: a.test, each: li}
  - {<<: *first, host: b.test}
`), 0o600))
	j, err := job.Load(path)
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"pin": "007: #x", "code": "007", "plain": "${PIN}"}, j.Login.Values)
	assert.Equal(t, []job.Path{job.Path(filepath.Join(filepath.Dir(path), "out.csv")), "-", "postgres://db.test/x"}, j.Output)
	assert.Equal(t, job.Route{Host: "b.test", Reading: job.Reading{Each: "li"}}, j.Routes[1])

	j.Headers, j.Proxies = []job.Header{{Name: "Cookie", Value: "sid=sesame"}}, []string{"http://me:sesame@proxy.test"}
	j.Output[0] = "out.csv" // the folder's random name may have any digits
	assert.NotRegexp(t, "sesame|007", j.YAML())
	assert.Contains(t, j.YAML(), "Cookie: ${TRAWL_COOKIE}")
}

func TestAPrintedJobLoadsAsItWas(t *testing.T) {
	t.Chdir(t.TempDir())
	text := rapid.OneOf(
		rapid.StringMatching(`[ -~é\t\n]{1,12}`).Filter(func(s string) bool { return !strings.Contains(s, "://") }),
		rapid.SampledFrom([]string{"null", "~", "no", "007", "1e3", ".inf", "${X}", "$${", "a #b", "a: b", "- a", "*a", " a ", "...", "---"}),
	)
	rapid.Check(t, func(t *rapid.T) {
		j := &job.Job{}
		j.URLs, j.Block = rapid.SliceOfN(text, 1, 3).Draw(t, "urls"), rapid.SliceOfN(text, 1, 3).Draw(t, "block")
		j.UserAgent, j.MaxDepth, j.Delay, j.CSVSeparator = text.Draw(t, "agent"), new(0), new(job.Duration), '\t'
		j.Fields = []job.Field{{Name: "a", Type: "[]int", Selector: "#b > i"}, {Name: "c", Selector: "@d", Required: true, Null: j.Block}}
		j.Routes = []job.Route{{Label: "x", Reading: job.Reading{Fields: j.Fields, Links: map[string]job.Selector{"x": "#next"}}}}
		got, err := load(t, j.YAML())
		require.NoError(t, err, j.YAML())
		assert.EqualExportedValues(t, j, got, j.YAML())
	})
}

func TestAPrintedLoginKeepsTheNamesOfItsFields(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"user[email]", "ctl00$pass", "null", "007", "a: b", "#a", "? a", "-", "[a]"} {
		j := &job.Job{}
		j.Login = &job.Login{URL: "https://a.test/", Values: map[string]string{name: "sesame"}}
		require.NoError(t, os.WriteFile("job.yaml", []byte(j.YAML()), 0o600))
		got, err := job.Load("job.yaml", "login")
		require.NoError(t, err, j.YAML())
		assert.Contains(t, got.Login.Values, name, j.YAML())
	}
}

func TestWhereTheStoreIs(t *testing.T) {
	t.Chdir(t.TempDir())
	for text, want := range map[string]string{
		"output: ['-', a.csv, b.csv]": "a.csv.trawl", "output: out/{site}/{path}.md": "out/site-path.md.trawl",
		"output: /dev/shm/a.csv":  "/dev/shm/a.csv.trawl",
		"output: d.zip/{path}.md": "d.zip.trawl", "output: postgres://db.test/x": "job.trawl", "state: x.db": "x.db", "no-state: true": "",
	} {
		j, err := load(t, text)
		require.NoError(t, err)
		assert.Equal(t, filepath.FromSlash(want), j.StorePath())
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(clean)
	f.Add("routes:\n  - &a {host: a.test, fields: {a: {selector: b}}}\n  - {<<: *a}\nlogin: {values: {a: b}}")
	path := filepath.Join(f.TempDir(), "job.yaml")
	f.Fuzz(func(t *testing.T, text string) {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		if _, err := job.Load(path); err != nil {
			assert.Contains(t, err.Error(), "job.yaml:")
		}
	})
}
