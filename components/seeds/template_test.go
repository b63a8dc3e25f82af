package seeds_test

import (
	"context"
	"fmt"
	"math"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/internal/web/weburl"
)

func ExampleTemplate() {
	source := seeds.Template("https://shop.example/search?q={term}&page={page}",
		seeds.List("term", "tea", "salt & pepper"),
		seeds.Range("page", 1, 2, nil),
	)
	for req, err := range source(context.Background()) {
		if err != nil {
			fmt.Println(err)
			return
		}
		fmt.Println(req.URL)
	}
	// Output:
	// https://shop.example/search?q=tea&page=1
	// https://shop.example/search?q=tea&page=2
	// https://shop.example/search?q=salt%20%26%20pepper&page=1
	// https://shop.example/search?q=salt%20%26%20pepper&page=2
}

func TestGlobExpands(t *testing.T) {
	for glob, want := range map[string]string{
		"[1-3]":                                 "1 2 3",
		"[3-1]":                                 "3 2 1",
		"[0-10:5]":                              "0 5 10",
		"[001-100:45]":                          "001 046 091",
		"[a-e:2]":                               "a c e",
		"{x,y/z,}-[1-2]":                        "x-1 x-2 y/z-1 y/z-2 -1 -2",
		"?f[name]={a%20b,c+d}":                  "?f[name]=a%20b ?f[name]=c+d",
		`?q={"page":[1-2]}`:                     `?q={"page":1} ?q={"page":2}`,
		`\[1-2\]\{a,b}`:                         "[1-2]{a,b}",
		"[2024-02-28..2024-03-01]":              "2024-02-28 2024-02-29 2024-03-01",
		"[2024-12..2025-01]":                    "2024-12 2025-01",
		"[2025-01-31..2025-03-31:1mo]":          "2025-01-31 2025-02-28 2025-03-31",
		"[2025-01-15..2025-01-01:1w]":           "2025-01-15 2025-01-08 2025-01-01",
		"[2025-01-30..2025-02-02::2006/01]":     "2025/01 2025/02",
		"?d=[2025-01-01..2025-01-01:1d:1/2/06]": "?d=1%2F1%2F25",
		"[2025-01-01T23:30..2025-01-02T00:00:30min:15:04]": "23:30 00:00",
	} {
		got := strings.Join(urls(t, seeds.Glob("a.test/"+glob)), " ")
		assert.Equal(t, want, strings.ReplaceAll(got, "a.test/", ""), glob)
	}
	assert.Equal(t, []string{"http://s1.test:80", "http://s2.test:80"}, urls(t, seeds.Glob("http://s[1-2].test:80")))
}

func TestGlobLeavesOtherBracketsAlone(t *testing.T) {
	for _, rest := range []string{
		"?a[]=1&a[]=2", "?f[name]=x", "?f[a-z][1-2]=x", `?q={"a":1,"b":["[1-2]"]}`, "?q={%22a%22:1,%22b%22:2}", "?q={a:1,b:2}",
		"?q=[1,2]", "?q=[1 TO 5]", "?query={user{id,name}}", "{one}", "[", "{a,", "]}", `a\b\`,
	} {
		assert.Equal(t, []string{"http://[::1]:8080/" + rest}, urls(t, seeds.Glob("http://[::1]:8080/"+rest)))
	}
}

func TestABadGlobIsRefusedBeforeAnyIsYielded(t *testing.T) {
	for glob, want := range map[string]string{
		"a.test/[1-5:0]":                              "step must be 1 or more",
		"a.test/[1-99999999999999999999]":             "too large",
		"a.test/[2025-02-30..2025-03-01]":             "day out of range",
		"a.test/[2025-01-01..2025-03-01:1m]":          `the step "1m"`,
		"a.test/[2025-01-01..2025-03-01:1d:YYYYMMDD]": "shows no date",
		"page[1-2]": "not a URL",
	} {
		r := read(t.Context(), seeds.Glob("a.test", glob))
		assert.Empty(t, r.urls)
		assert.ErrorContains(t, r.fatal, want)
	}
}

func TestTemplateValues(t *testing.T) {
	assert.Equal(t, []string{"a.test/?a=x%3D1&z", "a.test/?b%26=2&z"},
		urls(t, seeds.Template("a.test/?{p}&z", seeds.Pairs("p", map[string]string{"b&": "2", "a": "x=1"}))))
	assert.Equal(t, []string{`https://a.test/1?j={"n":1}`},
		urls(t, seeds.Template(`{site}/{n}?j={"n":{n}}`, seeds.List("site", "https://a.test"), seeds.Range("n", 1, 1, nil))))
	assert.Len(t, urls(t, seeds.Template("a.test/{n}", seeds.Range("n", math.MinInt, math.MaxInt, nil))), 1000, "it is lazy")
	assert.Len(t, urls(t, seeds.Template("a.test/{n}", seeds.Range("n", math.MaxInt-3, math.MaxInt, &seeds.RangeOptions{Step: 2}))), 2)

	day := time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC)
	r := read(t.Context(), seeds.Template("a.test/{d}", seeds.Dates("d", day, day.AddDate(1, 0, 0), &seeds.DateOptions{Years: 1, Layout: "20060102"})))
	assert.Equal(t, []map[string]string{{"d": "20240229"}, {"d": "20250228"}}, r.vars)
}

func TestTemplateMistakes(t *testing.T) {
	one := seeds.List("n", "1")
	assert.ErrorContains(t, read(t.Context(), seeds.Template("a.test/{m}", one)).fatal, "no variable is named m")
	assert.ErrorContains(t, read(t.Context(), seeds.Template("a.test/", one)).fatal, "it has no {n}")
	assert.ErrorContains(t, read(t.Context(), seeds.Template("a.test/{n}", one, one)).fatal, "two variables")
	assert.ErrorContains(t, read(t.Context(), seeds.Template("a.test/{n}", seeds.List("n"))).fatal, "no values")

	r := read(t.Context(), seeds.Template("https://{n}.a.test/{n}", seeds.List("n", "x", "b.test/", "..", "y")))
	assert.Equal(t, []string{"https://x.a.test/x", "https://y.a.test/y"}, r.urls)
	assert.Len(t, r.bad, 2)
}

func TestAValueStaysInItsPlace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := "v" + rapid.String().Draw(t, "value")
		r := read(t.Context(), seeds.Template("https://a.test/{v}/end?q={v}&z=1", seeds.List("v", value)))
		require.Len(t, r.urls, 1)
		u, err := url.Parse(r.urls[0])
		require.NoError(t, err)
		assert.Equal(t, "/"+value+"/end", u.Path)
		assert.Equal(t, 2, strings.Count(u.EscapedPath(), "/"))
		assert.Equal(t, url.Values{"q": {value}, "z": {"1"}}, u.Query())
	})
}

func FuzzTemplate(f *testing.F) {
	f.Add(`a.test/[01-3:2]{a,b}\[?f[a-z]={"n":[1]}`)
	f.Add("http://[::1]/{n}/[2025-01-01..2025-03-01:1mo:2006/01]")
	f.Fuzz(func(t *testing.T, text string) {
		r := read(t.Context(), seeds.Glob(text))
		if !strings.ContainsAny(text, `[{\`) && r.fatal == nil {
			require.Equal(t, []string{text}, r.urls)
		}
		for _, url := range append(r.urls, read(t.Context(), seeds.Template(text, seeds.List("n", "a/b", ""))).urls...) {
			_, _, err := weburl.ParseTyped(url)
			require.NoError(t, err)
		}
	})
}
