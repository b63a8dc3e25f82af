package seeds_test

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/internal/web/weburl"
)

// saved reads text as a file. A and B in angle quotes stand for two URLs.
func saved(t *testing.T, name, text string, opts *seeds.FileOptions) components.Seeds {
	path := filepath.Join(t.TempDir(), name)
	text = strings.NewReplacer("«A»", urlA, "«B»", urlB).Replace(text)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return seeds.File(path, opts)
}

const urlA, urlB = "https://a.test/x", "http://b.test/y"

func TestFilesAsPeopleSaveThem(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("Name\tURL\r\nCafé\t" + urlA + "\r\nB\t" + urlB)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"plain.txt":           "«A»\n«B»",
		"old mac.txt":         "«A»\r«B»\r",
		"padded.txt":          " «A»\u00a0\n\n\t«B»  # the second\n\x1a",
		"marks.txt":           "```\n\"«A»\"\n<«B»>\n```",
		"joined.txt":          "\ufeffURL\n«A»\n\ufeffURL\n«B»\n",
		"titled.txt":          "My list, March\n\nWeb address\n«A»\n«B»",
		"foreign header.csv":  "Seite\n«A»\n«B»",
		"utf-16.txt":          wide,
		"semicolons.csv":      "sep=;\nurl;price\n«A»;1,5\n«B»;2,5\n;;\n",
		"bars.txt":            "id|link\n1|«A»\n2|«B»",
		"title.csv":           "Suppliers, 2025,\n,,\nName,WEBSITE,Mail\nA,«A»,a@a.test\nB,«B»,b@b.test",
		"quotes.csv":          "name,url\n\"A, \"\"Inc\"\"\nand co\", \"«A»\"\n12\" pipes,«B»",
		"open quote.csv":      "name,url\n\"Acme,«A»\n\"B\",«B»",
		"no header.csv":       "«A»,Acme\n«B»,Bolt",
		"no header.txt":       "1,«A»\n2,«B»",
		"spare cells.txt":     "«A»;;\n«B»;;",
		"ragged.csv":          "url,note\n«A»\n«B»",
		"names like urls.csv": "name,user,url\nAmazon.com,jane.doe,«A»\nBolt,john.roe,«B»\nBolt,,\n",
		"dotted header.csv":   "company.name,company.url\nA,«A»\nB,«B»",
		"ranks.csv":           "#,url\n#1,«A»\n# closed,https://c.test/\n#2,«B»",
		"commented out.csv":   "id,url\n1,«A»\n#2,https://c.test/\n3,«B»",
		"legacy.csv":          "name,url\nCaf\xe9,«A»\nB,«B»",
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, []string{urlA, urlB}, urls(t, saved(t, name, text, nil))) })
	}
}

func TestSeparatorsInsideURLsDoNotMakeATable(t *testing.T) {
	for _, text := range []string{
		"a.test/?ids=1,2\nb.test/?ids=3,4",
		"a.test/;jsessionid=1\nb.test/;jsessionid=2",
		"a.test/@1,2\nb.test/\nc.test/",
		"url\na.test/@1,2\nb.test/@3,4",
	} {
		assert.Equal(t, strings.Fields(strings.TrimPrefix(text, "url")), urls(t, saved(t, "list.txt", text, nil)))
	}
}

func TestABadLineFailsAloneWithItsNumber(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeff«A»\r\n\r\n# note\r\nnot a url\r\n«B»\r\n":    `list:4: "not a url": not a URL`,
		"M,htps://c.test/\nA,«A»\nB,«B»":                     "list:1:",
		"not a url\n«A»\n«B»":                                "list:1:",
		"«A»\n«A» «B»\n«B»":                                  "list:2: the line holds more than a URL",
		"«A»\nhttps://c.test/caf\xe9\n«B»":                   "list:2: the text is not UTF-8",
		"name,url\n\"two\nlines\",n/a\nA,«A»\nB,«B»":         "list:2:",
		"name,url\nA,«A»\nM,https://c.test/@1,2\nB,«B»":      "list:3: the row has 3 cells and the header 2",
		"name,url\nA,«A»\nM,ftp://me:hunter2@c.test/\nB,«B»": `list:3: "ftp://c.test/"`,
	} {
		r := read(t.Context(), saved(t, "list", text, nil))
		require.NoError(t, r.fatal, text)
		assert.Equal(t, []string{urlA, urlB}, r.urls, text)
		require.Len(t, r.bad, 1, text)
		assert.Contains(t, r.bad[0], want)
	}
}

func TestUnclearFilesAreRefusedWithTheCause(t *testing.T) {
	for _, c := range []struct{ text, column, want string }{
		{"site,logo\n«A»,«B»", "", `column "site" or "logo"; choose one with FileOptions.Column`},
		{"«A»,Acme\n«B»,Bolt", "", `the "," could be part of the URL`},
		{"name,url\nA,«A»", "link", `no column "link"; the header has ["name" "url"]`},
		{"url,URL\n«A»,«B»", "url", "columns 1 and 2 are both called"},
		{"«A»", "url", "no header"},
		{"name,age\nA,1", "", "found no URL"},
		{"PK\x03\x04\x14\x00", "", "save the sheet as CSV"},
		{"h\x00t\x00t\x00p\x00", "", "not plain text"},
		{strings.Repeat("x", 1<<20+1), "", "line 1 is longer than the limit of 1 MiB"},
	} {
		r := read(t.Context(), saved(t, "in.txt", c.text, &seeds.FileOptions{Column: c.column}))
		assert.Empty(t, r.urls)
		assert.ErrorContains(t, r.fatal, c.want)
	}
	assert.ErrorIs(t, read(t.Context(), seeds.File(filepath.Join(t.TempDir(), "none"), nil)).fatal, os.ErrNotExist)
}

func TestColumnsAreNamedAndKept(t *testing.T) {
	var warnings []string
	ctx := crawl.OnWarning(t.Context(), func(w string) { warnings = append(warnings, w) })
	const text = "Report\nCompany Name;Logo;Site\nNone;;\nAcme;«B»;«A»\n"
	for _, column := range []string{"SITE", "3"} {
		r := read(ctx, saved(t, "in.csv", text, &seeds.FileOptions{Column: column, Keep: []string{"company_name"}}))
		assert.Equal(t, reading{urls: []string{urlA}, vars: []map[string]string{{"company_name": "Acme"}}}, r)
	}
	require.Len(t, warnings, 2)
	assert.Contains(t, warnings[0], "passed over: 1, the first at line 3")
}

func TestWhatEncodingCSVWritesIsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var text strings.Builder
		w := csv.NewWriter(&text)
		w.Comma = rapid.SampledFrom([]rune(",;\t")).Draw(t, "separator")
		var want reading
		rows := [][]string{{"note", "url"}}
		for i, note := range rapid.SliceOfN(rapid.StringMatching(`a[ab ,;"\n\t]{0,6}b`), 1, 8).Draw(t, "notes") {
			url := fmt.Sprintf("https://a.test/%d?x=1,2;3", i)
			rows = append(rows, []string{note, url})
			want.urls, want.vars = append(want.urls, url), append(want.vars, map[string]string{"note": note})
		}
		require.NoError(t, w.WriteAll(rows))
		r := iotest.OneByteReader(strings.NewReader(text.String()))
		assert.Equal(t, want, read(t.Context(), seeds.Reader("in", r, &seeds.FileOptions{Keep: []string{"note"}})))
	})
}

func TestABlockedReaderYieldsWhatItHasAndHonoursCancel(t *testing.T) {
	r, w := io.Pipe()
	defer w.Close()
	go fmt.Fprint(w, urlA+"\nhttps://half.test/li")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var got []any
	for req, err := range seeds.Reader("in", r, nil)(ctx) {
		if err != nil {
			assert.ErrorIs(t, err, context.Canceled)
			continue
		}
		got = append(got, req.URL)
		go cancel()
	}
	assert.Equal(t, []any{urlA}, got)
}

func TestAFailedReadYieldsNoCutLine(t *testing.T) {
	broken := errors.New("broken")
	source := seeds.Reader("in", io.MultiReader(strings.NewReader(urlA+"\nhttps://half.te"), iotest.ErrReader(broken)), nil)
	r := read(t.Context(), source)
	assert.Equal(t, []string{urlA}, r.urls)
	assert.ErrorIs(t, r.fatal, broken)
	assert.ErrorContains(t, read(t.Context(), source).fatal, "has been read already")
}

func FuzzFile(f *testing.F) {
	f.Add("\ufeffhttps://a.test/\r\n# note\r\nnot a url\r\n", "")
	f.Add("Title\nname;url\n\"a\"\"\nb\";a.test\n#1;\"b.test", "url")
	f.Add("a.test/x,1\nb.test/y,2", "1")
	f.Fuzz(func(t *testing.T, text, column string) {
		for _, url := range read(t.Context(), seeds.Reader("in.csv", strings.NewReader(text), &seeds.FileOptions{Column: column})).urls {
			_, _, err := weburl.ParseTyped(url)
			require.NoError(t, err)
		}
	})
}

func BenchmarkFile(b *testing.B) {
	text := strings.Repeat("https://shop.test/products/12345?colour=red\n", 100_000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		for _, err := range seeds.Reader("in", strings.NewReader(text), nil)(b.Context()) {
			if err != nil {
				b.Fatal(err)
			}
		}
	}
}
