package extract_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components/extract"
)

// valueOn returns a field's value on a page at an address.
func valueOn(t *testing.T, name, url, body string) any {
	t.Helper()
	field, err := extract.Lookup(name)
	require.NoError(t, err)
	v, err := field.Get(labelledPage{URL: url, body: []byte(body)}.response())
	require.NoError(t, err)
	return v
}

func TestNextPageIsFound(t *testing.T) {
	for name, c := range map[string]struct{ from, body, want string }{
		"rel":              {"/", `<link rel=next href=/b>`, "/b"},
		"an Atom feed":     {"/feed", `<?xml version="1.0"?><feed><title>t</title><link rel="next" href="/older"/></feed>`, "/older"},
		"German":           {"/tee", `<a href="?seite=2">Weiter »</a>`, "/tee?seite=2"},
		"Chinese":          {"/a.html", `<a href=b.html>下一页</a>`, "/b.html"},
		"a cursor":         {"/new", `<a href="?after=x7">next ›</a>`, "/new?after=x7"},
		"older posts":      {"/", `<a href=/page/2/>← Older posts</a>`, "/page/2/"},
		"an icon":          {"/l", `<a href="/l?page=2"><i class="fa fa-angle-right"></i></a>`, "/l?page=2"},
		"load more":        {"/l", `<button data-url="/l?offset=20">Load more</button>`, "/l?offset=20"},
		"numbers":          {"/l?x=b", `<a href="?x=a">1</a> <b>2</b> <a href="?x=c">3</a> <a href="?x=d">4</a>`, "/l?x=c"},
		"a marked number":  {"/l", `<ul class=pagination><li class=active><a href=/a>1</a><li><a href=/b>2</a><li><a href=/z>»</a></ul>`, "/b"},
		"an API":           {"/api", `{"results": [], "next": "/api?page=2"}`, "/api?page=2"},
		"an API's files":   {"/1.json", `{"results": [{"id": 1}], "next": "/2.json"}`, "/2.json"},
		"an API's links":   {"/api", `{"_links": {"self": {"href": "/api"}, "next": {"href": "/api/page/2"}}}`, "/api/page/2"},
		"a list of events": {"/events/", `<nav class=calendar-list-nav><a rel=next href=/events/list/page/2/>Next Events</a></nav>`, "/events/list/page/2/"},
		"not the last":     {"/l/page/2", `<a href=/l/page/9>»</a> <a href=/l/page/3>›</a>`, "/l/page/3"},
	} {
		assert.Equal(t, "http://shop.test"+c.want, valueOn(t, "next_page", "http://shop.test"+c.from, c.body), name)
	}
}

func TestOtherLinksAreNoNextPage(t *testing.T) {
	for name, body := range map[string]string{
		"the next article":     `<a rel=next href=/oolong>Next article</a>`,
		"a blog's post":        `<link rel=next href=/oolong><body class="single single-post">`,
		"post navigation":      `<nav class=post-navigation><a rel=next href=/oolong>On oolong</a></nav>`,
		"a carousel":           `<div class=carousel><a class=next href="?slide=2">Next</a></div>`,
		"a calendar":           `<table class=calendar><tr><td>1<td><a href="?day=2">2</a></table>`,
		"the last page":        `<div class=pager><a href="?page=2">2</a> <b>3</b> <a href="?page=3">Next</a></div>`,
		"a disabled link":      `<li class=disabled><a href="?page=4">Next</a>`,
		"a thread's pages":     `<a href=/t/7>1</a> <a href="/t/7?page=2">2</a>`,
		"read more":            `<a href=/oolong>Read more »</a>`,
		"a filter":             `<div class=filter>Bedrooms: <a href="?beds=1">1</a> <b>2</b> <a href="?beds=3">3</a> <a href="?beds=4">4</a></div>`,
		"an API's cursor":      `{"next": "eyJpZCI6NH0="}`,
		"an API's next record": `{"id": 4, "next": "/teas/5"}`,
		"JSON":                 `{"html": "<a rel=next href=/2>"}`,
	} {
		assert.Nil(t, valueOn(t, "next_page", "http://shop.test/l?page=3", body), name)
	}
}
