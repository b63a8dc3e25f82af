package parser_test

import (
	"context"
	"errors"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/parser"
)

func urls(reqs []*components.Request) (all []string) {
	for _, req := range reqs {
		all = append(all, req.URL)
	}
	return all
}

func yields(item string, err error) components.ResponseParser[string] {
	return components.ParseFunc(func(context.Context, *components.Response) (components.Parsed[string], error) {
		return components.Parsed[string]{Items: []string{item}}, err
	})
}

const linked = `<nav><a href=/a>a</a><a href=/b rel=nofollow>b</a><a href="mailto:x@shop.test">m</a></nav>
	<ul><li class=next><a href=/c#top><span>Next</span></a><li class=next>Next</ul>`

func TestLinks(t *testing.T) {
	const a, b, c = "http://shop.test/a", "http://shop.test/b", "http://shop.test/c"
	for opts, want := range map[parser.LinkOptions][]string{
		{}:                                  {a, b, c},
		{NoFollow: true}:                    {a, c},
		{Selector: "nav a"}:                 {a, b},
		{Selector: "nav a", NoFollow: true}: {a},
		{Selector: "//nav/a/@href"}:         {a, b},
		{Selector: "li.next"}:               {c},
		{Selector: "span"}:                  {c},
	} {
		resp := page(linked)
		resp.Request.Label = "shop"
		parsed := parse(t, parser.Links(yields("x", nil), &opts), resp)
		assert.Equal(t, []string{"x"}, parsed.Items)
		assert.Equal(t, want, urls(parsed.Follow), opts)
		expect := map[bool]components.Content{true: components.PageContent, false: components.TextContent}[opts.Selector == ""]
		assert.Equal(t, &components.Request{URL: want[0], Label: "shop", Expect: expect}, parsed.Follow[0])
	}
}

func TestCursorsAndPageNumbers(t *testing.T) {
	follow := func(selector, body string) ([]*components.Request, error) {
		resp := page(body)
		resp.URL = "http://shop.test/api?at%5B%5D=old&q=a%20b#top"
		resp.Request.Method, resp.Request.Body = http.MethodPost, []byte("search")
		parsed, err := parser.Links(yields("x", nil), &parser.LinkOptions{Selector: selector}).Parse(t.Context(), resp)
		return parsed.Follow, err
	}
	const next = "http://shop.test/api?q=a%20b&at%5B%5D="
	for value, want := range map[string][]string{
		`2`: {next + "2"}, `12345678901234567890`: {next + "12345678901234567890"}, `"a+b/c&d=="`: {next + "a%2Bb%2Fc%26d%3D%3D"},
		`null`: nil, `""`: nil, `false`: nil, `0`: nil,
	} {
		reqs, err := follow("path:next::param(at[])", `{"next": `+value+`}`)
		assert.NoError(t, err)
		assert.Equal(t, want, urls(reqs), value)
	}
	reqs, err := follow("button::attr(data-page)::param(at[])", `<button data-page=3>More</button>`)
	assert.NoError(t, err)
	assert.Equal(t, []*components.Request{{Method: http.MethodPost, URL: next + "3", Body: []byte("search"), Expect: components.TextContent, Vars: reqs[0].Vars}}, reqs)

	_, err = follow("path:next::param(at)", `{"next": true}`)
	assert.ErrorContains(t, err, "not a cursor")
	for _, value := range []string{`2`, `"2"`, `"abc123"`, `"id:7"`, `"eyJpZCI6/Td9"`, `"/9j4AAQSkZ=="`, `true`, `{"href": "/a"}`} {
		reqs, err = follow("path:next", `{"next": `+value+`}`)
		assert.ErrorContains(t, err, "::param(NAME)", value)
		assert.Empty(t, reqs)
	}
	for _, value := range []string{"?page=2", "/Products/2", "items/page/2", "page2.json", "https://shop.test"} {
		reqs, err = follow("path:next", `{"next": "`+value+`"}`)
		assert.NoError(t, err)
		assert.Len(t, reqs, 1, value)
	}
	for _, opts := range []parser.Options{{Follow: "path:a::param()"}, {Follow: "path:a::param(b"}, {Each: "path:a::param(b)"}} {
		assert.ErrorContains(t, parser.JSON[int](&opts).Check(), "::param(NAME)")
	}
}

func TestAPageWideNofollowCoversPickedLinks(t *testing.T) {
	p := parser.Links(yields("x", nil), &parser.LinkOptions{Selector: "a", NoFollow: true})
	assert.Empty(t, parse(t, p, page(`<meta name=robots content=nofollow>`+linked)).Follow)
}

func TestLinksOutliveTheInnerParsersError(t *testing.T) {
	broken := errors.New("broken")
	parsed, err := parser.Links(yields("x", broken), nil).Parse(t.Context(), page(linked))
	assert.ErrorIs(t, err, broken)
	assert.Len(t, parsed.Follow, 3)

	parsed, err = parser.Links(yields("x", components.ErrRetry), nil).Parse(t.Context(), page(linked))
	assert.ErrorIs(t, err, components.ErrRetry)
	assert.Empty(t, parsed.Follow)
}

func TestWrappersAreCheckedThroughout(t *testing.T) {
	assert.ErrorContains(t, parser.Links[int](nil, nil).Check(), "nil")
	assert.ErrorContains(t, parser.ByStatus[int](nil, nil).Check(), "nil")
	assert.ErrorContains(t, parser.Links(yields("", nil), &parser.LinkOptions{Selector: "a["}).Check(), "a[")
	nested := parser.ByStatus(parser.JSON[int](nil), map[int]components.ResponseParser[int]{404: parser.Struct[int](nil), 410: nil})
	assert.ErrorContains(t, components.LayersOf(parser.Links(nested, nil)).Check(), "must be a struct")
}

func TestByStatus(t *testing.T) {
	p := parser.Links(parser.ByStatus(yields("usual", nil), map[int]components.ResponseParser[string]{
		http.StatusNotFound: yields("missing", nil),
		http.StatusGone:     nil,
	}), nil)
	accepter, _ := components.Find[interface{ Accepts(int) bool }](p)
	assert.True(t, accepter.Accepts(http.StatusNotFound))
	assert.False(t, accepter.Accepts(http.StatusForbidden))
	for status, want := range map[int][]string{200: {"usual"}, 404: {"missing"}, 410: nil} {
		resp := page("")
		resp.StatusCode = status
		assert.Equal(t, want, parse(t, p, resp).Items)
	}
}
