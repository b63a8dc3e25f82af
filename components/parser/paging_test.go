package parser_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/componenttest"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/components/parser"
)

// stops records why pagination was cut short.
type stops struct {
	crawl.NoEngine
	why []string
}

func (s *stops) CutShort(why string) { s.why = append(s.why, why) }

// walk follows a parser's requests as a crawler would, and returns the first
// field of every item.
func walk(t *testing.T, p parser.Parser[components.Record], first *components.Request, site func(*components.Request) string) (items, cutShort string) {
	t.Helper()
	s, seen := &stops{}, map[string]bool{}
	var all []string
	for queue := []*components.Request{first}; len(queue) > 0; queue = queue[1:] {
		req := queue[0]
		id := req.URL + string(req.Body) + req.Key
		if seen[id] {
			continue
		}
		seen[id] = true
		require.Less(t, len(seen), 50, "the pagination does not end")
		resp := componenttest.Response(req.URL, site(req))
		resp.Request = req
		parsed, err := p.Parse(crawl.With(t.Context(), s), resp)
		require.NoError(t, err)
		for _, item := range parsed.Items {
			all = append(all, fmt.Sprint(item[0].Value))
		}
		queue = append(queue, parsed.Follow...)
	}
	return strings.Join(all, " "), strings.Join(s.why, "\n")
}

func inTurn(bodies ...string) func(*components.Request) string {
	return func(*components.Request) string {
		body := bodies[0]
		if len(bodies) > 1 {
			bodies = bodies[1:]
		}
		return body
	}
}

func get(url string) *components.Request { return &components.Request{URL: "http://shop.test" + url} }

func post(body string) *components.Request {
	return &components.Request{Method: http.MethodPost, URL: "http://shop.test/api", Body: []byte(body)}
}

func TestACursorGoesInTheBody(t *testing.T) {
	for _, c := range []struct{ body, place, cursor, want string }{
		{`{"query": "q", "variables": {"after": null}}`, "variables.after", `"a\"b"`, `{"query": "q", "variables": {"after": "a\"b"}}`},
		{`{"query":"q"}`, "variables.n", `12345678901234567890`, `{"query":"q","variables":{"n":12345678901234567890}}`},
		{`{"size":2}`, "search_after", `[17,"x"]`, `{"size":2,"search_after":[17,"x"]}`},
		{`{"size":2}`, "*", `{"a.b":1}`, `{"size":2,"a.b":1}`},
		{`q=a+b&at=1`, "at", `"x&y"`, `q=a+b&at=x%26y`},
	} {
		resp := page(`{"items": [1], "next": ` + c.cursor + `}`)
		resp.Request = post(c.body)
		parsed := parse(t, fields(t, &parser.Options{Each: "path:items", Follow: "path:next::body(" + c.place + ")"}), resp)
		require.Len(t, parsed.Follow, 1)
		assert.Equal(t, c.want, string(parsed.Follow[0].Body))
		assert.Equal(t, c.body, string(resp.Request.Body))
	}
}

func TestHowCursorsEnd(t *testing.T) {
	p := fields(t, &parser.Options{Each: "path:i", Follow: "path:c::param(c)"})
	for name, c := range map[string]struct {
		pages []string
		want  string
		cut   bool
	}{
		"a scroll":         {[]string{`{"i":[1],"c":"s"}`, `{"i":[2],"c":"s"}`, `{"i":[3],"c":"s"}`, `{"i":[],"c":"s"}`}, "1 2 3", false},
		"an empty page":    {[]string{`{"i":[1],"c":"a"}`, `{"i":[],"c":"b"}`, `{"i":[1]}`}, "1 1", false},
		"an ignored name":  {[]string{`{"i":[1],"c":"a"}`}, "1", true},
		"a stuck cursor":   {[]string{`{"i":[1],"c":"a"}`, `{"i":[2],"c":"a"}`}, "1 2", true},
		"a cycle of three": {[]string{`{"i":[1],"c":"a"}`, `{"i":[2],"c":"b"}`, `{"i":[3],"c":"c"}`, `{"i":[4],"c":"a"}`}, "1 2 3 4", true},
	} {
		items, why := walk(t, p, get("/"), inTurn(c.pages...))
		assert.Equal(t, c.want, items, name)
		assert.Equal(t, c.cut, strings.Contains(why, "the cursor repeats"), name)
	}
	_, err := p.Parse(t.Context(), page(`{"errors": [{"message": "token expired"}], "data": null}`))
	assert.ErrorContains(t, err, "token expired")
}

func TestEachMemberOfACursorReplacesTheLast(t *testing.T) {
	var asked []string
	pages := inTurn(`{"i":[1],"c":{"a":"x|y","b":2}}`, `{"i":[2],"c":{"b":3}}`, `{"i":[3]}`)
	walk(t, fields(t, &parser.Options{Each: "path:i", Follow: "path:c::param(*)"}), get("/?q=1"), func(req *components.Request) string {
		asked = append(asked, strings.TrimPrefix(req.URL, "http://shop.test/"))
		return pages(req)
	})
	assert.Equal(t, []string{"?q=1", "?q=1&a=x%7Cy&b=2", "?q=1&b=3"}, asked)
}

func TestCountingEndsAtAnEmptyOrRepeatedPage(t *testing.T) {
	for name, past := range map[string]func(int) int{"empty": func(int) int { return 0 }, "last": func(int) int { return 12 }, "first": func(int) int { return 1 }} {
		visits := 0
		site := func(req *components.Request) string {
			_, text, _ := strings.Cut(req.URL, "p=")
			n, _ := strconv.Atoi(text)
			if n = max(n, 1); n > 12 {
				n = past(n)
			}
			visits++
			return strings.Repeat(fmt.Sprintf(`<li><a href=/%d>%[1]d</a><input name=token value=%d>`, n, visits), min(n, 1))
		}
		items, why := walk(t, fields(t, &parser.Options{Each: "li", Page: "p"}, "n=a"), get("/"), site)
		assert.Equal(t, "1 2 3 4 5 6 7 8 9 10 11 12", items, name)
		assert.Empty(t, why)
	}
}

func TestCountingInABody(t *testing.T) {
	first := post(`{"v":{"limit":2}}`)
	require.NoError(t, parser.FirstPage("v.offset=0:2", first))
	items, _ := walk(t, fields(t, &parser.Options{Each: "path:@this", Page: "v.offset=0:2"}), first, func(req *components.Request) string {
		return map[string]string{"0": "[0,1]", "2": "[2]", "4": "[]"}[gjson.GetBytes(req.Body, "v.offset").Raw]
	})
	assert.Equal(t, "0 1 2", items)
	for _, bad := range []string{"=1", "5", "p=x", "p=1:0"} {
		assert.ErrorContains(t, parser.FirstPage(bad, first), "NAME[=START[:STEP]]")
	}
}

func TestA404EndsCountingButNotAtTheStart(t *testing.T) {
	p := fields(t, &parser.Options{Each: "li", Page: "p"})
	missing := page("")
	missing.StatusCode = http.StatusNotFound
	_, err := p.Parse(t.Context(), missing)
	require.ErrorContains(t, err, "404")
	missing.Request = parse(t, p, page("<li>a")).Follow[0]
	oneMore := parse(t, p, missing).Follow
	require.Len(t, oneMore, 1)
	missing.Request = oneMore[0]
	assert.Empty(t, parse(t, p, missing))
}

func TestFollowAuto(t *testing.T) {
	p := parser.Links(yields("x", nil), &parser.LinkOptions{Selector: "auto"})
	for header, want := range map[string][]string{
		`</1>; rel="prev", </3?a=1,2>; title="a, <b>; rel=next"; REL="last next"`: {"http://shop.test/3?a=1,2"},
		`</1>; title="x; rel=next"; rel=prev`:                                     nil,
	} {
		resp := page(`[]`)
		resp.Header.Set("Link", header)
		assert.Equal(t, want, urls(parse(t, p, resp).Follow))
	}
	assert.Equal(t, []string{"http://shop.test/2"}, urls(parse(t, p, page(`<a rel=prev href=/0>p</a><a rel="Next nofollow" href=/2>n</a>`)).Follow))
}

func TestAScriptsLinkCutsPaginationShort(t *testing.T) {
	p := fields(t, &parser.Options{Each: "li", Follow: "a"})
	for last, cut := range map[string]bool{`<a href="javascript:more(3)">`: true, `<a class=disabled href="javascript:void(0);">`: false} {
		_, why := walk(t, p, get("/"), inTurn(`<li>1</li><a href=/2>`, `<li>2</li>`+last))
		assert.Equal(t, cut, strings.Contains(why, "javascript:"), last)
	}
}

func TestPostbackPagersAreWalkedOnce(t *testing.T) {
	link := func(target, argument, text string) string {
		return fmt.Sprintf(`<a href="javascript:__doPostBack('%s','%s')">%s</a>`, target, argument, text)
	}
	for name, pager := range map[string]func(n int) string{
		"numbers": func(n int) (s string) {
			for i := 1; i <= 4; i++ {
				if i != n {
					s += link("grid", fmt.Sprint("Page$", i), strconv.Itoa(i))
				}
			}
			return s
		},
		"a next that never ends": func(int) string { return link("next", "", "Next") + link("next2", "", "Next") },
		"a button":               func(int) string { return `<input type=submit name=next value=Next>` },
	} {
		visits := 0
		items, why := walk(t, fields(t, &parser.Options{Each: "li", Follow: "nav > *"}), get("/"), func(req *components.Request) string {
			form, _ := url.ParseQuery(string(req.Body))
			assert.False(t, form.Has("search"))
			state, _, _ := strings.Cut(form.Get("__VIEWSTATE"), "/")
			n, _ := strconv.Atoi(state)
			n = min(n+1, 4)
			if page, ok := strings.CutPrefix(form.Get("__EVENTARGUMENT"), "Page$"); ok {
				n, _ = strconv.Atoi(page)
			}
			visits++
			return fmt.Sprintf(`<form method=post><input type=hidden name=__VIEWSTATE value=%d/%d><input type=submit name=search><li>%[1]d</li><nav>%[3]s</nav></form>`, n, visits, pager(n))
		})
		assert.Equal(t, "1 2 3 4", items, name)
		assert.Empty(t, why, name)
	}
}

func TestAPostbackAsADetailLinkAndAsAButton(t *testing.T) {
	resp := page(`<form method=post action=/p><input type=hidden name=__VIEWSTATE value=s><input name=user><input type=submit name=search><li>` +
		`<a id=go href='javascript:WebForm_DoPostBackWithOptions(new%20WebForm_PostBackOptions("c$go", "7", true, "", "", false, true))'>Go</a></form>`)
	req, err := parser.Form(resp, "#go", url.Values{"user": {"me"}})
	require.NoError(t, err)
	assert.Equal(t, "__VIEWSTATE=s&user=me&__EVENTARGUMENT=7&__EVENTTARGET=c%24go", string(req.Body))
	detail := parse(t, fields(t, &parser.Options{Each: "li", Detail: "a"}, "name=a"), resp).Follow[0]
	assert.Equal(t, "__VIEWSTATE=s&user=&__EVENTARGUMENT=7&__EVENTTARGET=c%24go", string(detail.Body))
}

func TestLinksFromFields(t *testing.T) {
	resp := page(`[{"id": "a/b?c", "q": "x&y z", "tags": ["s", "t"]}, {"q": "none"}]`)
	const want = "http://shop.test/api/a%2Fb%3Fc?q=x%26y%20z"
	specs := []string{"id=path:id", "q=path:q", "url"}
	parsed := parse(t, fields(t, &parser.Options{Each: "path:@this", Detail: "url:/api/{id}?q={q}"}, specs...), resp)
	assert.Equal(t, []string{want}, urls(parsed.Follow))
	assert.NotContains(t, string(parsed.Follow[0].Payload), "shop.test", "url is the detail page's")
	assert.Len(t, parsed.Items, 1)

	assert.Equal(t, []string{want}, urls(parse(t, fields(t, &parser.Options{Each: "path:@this", Follow: "url:/api/{id}?q={q}"}), resp).Follow))
	tagged := parser.Links(fields(t, &parser.Options{Each: "path:@this"}), &parser.LinkOptions{Selector: "url:/t/{tags}", Label: "tag"})
	assert.Equal(t, []string{"http://shop.test/t/s", "http://shop.test/t/t"}, urls(parse(t, tagged, resp).Follow))

	one := []parser.Field{{Name: "name", Selector: "b"}}
	assert.ErrorContains(t, parser.Fields(one, &parser.Options{Detail: "url:/{nme}"}).Check(), "did you mean {name}?")
	assert.ErrorContains(t, parser.Fields(one, &parser.Options{Follow: "url:/all"}).Check(), "names no field")
	assert.ErrorContains(t, parser.Links(parser.Fields(one, nil), &parser.LinkOptions{Selector: "url:/{id}"}).Check(), "{id} is no field")
}

func TestLenientFieldsAndDefaults(t *testing.T) {
	p := fields(t, &parser.Options{Each: "li"}, `a:int=b::lenient`, `b:int=b::regexp((\w+))::lenient::default(7)`, `c=i::default(none)`, `d:[]text=i::default([])`)
	assert.Equal(t, `{"a":1,"b":1,"c":"x","d":["x"]}`+"\n"+`{"a":null,"b":7,"c":"none","d":[]}`,
		lines(t, parse(t, p, page(`<li><b>1</b><i>x</i><li><b>ask</b>`)).Items))
	assert.ErrorContains(t, parser.Fields([]parser.Field{{Name: "n", Selector: "b", Type: "int", Default: "x"}}, nil).Check(), "field n: its default")
}

func TestEmptyReadyMadeFieldsAndTheirNamesAsSelectorsAreReported(t *testing.T) {
	log := &matchLog{}
	_, err := fields(t, nil, "description", "body=markdown").Parse(crawl.With(t.Context(), log), page(`<p>x`))
	require.NoError(t, err)
	assert.Contains(t, fmt.Sprint(log), "description (extract:description)")
	assert.Contains(t, fmt.Sprint(log), "write body=extract:markdown")
}
