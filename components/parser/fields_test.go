package parser_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/components/extract"
	"github.com/trawl/trawl/components/parser"
)

func fields(t testing.TB, opts *parser.Options, specs ...string) parser.Parser[components.Record] {
	t.Helper()
	var list []parser.Field
	for _, spec := range specs {
		f, err := parser.ParseField(spec)
		require.NoError(t, err)
		list = append(list, f)
	}
	p := parser.Fields(list, opts)
	require.NoError(t, p.Check())
	return p
}

func lines(t testing.TB, records []components.Record) string {
	t.Helper()
	var all []string
	for _, r := range records {
		line, err := r.MarshalJSON()
		require.NoError(t, err)
		all = append(all, string(line))
	}
	return strings.Join(all, "\n")
}

func TestParseField(t *testing.T) {
	for spec, want := range map[string]parser.Field{
		"title":                    {Name: "title", Selector: "extract:title"},
		"header:Server":            {Name: "header:Server", Selector: "extract:header:Server"},
		"p:[]float=a[href='x=y']":  {Name: "p", Type: "[]float", Selector: "a[href='x=y']"},
		"Price (EUR) = .price":     {Name: "Price (EUR)", Selector: ".price"},
		"count=span":               {Name: "count", Selector: "span"},
		"n:count=green tea":        {Name: "n", Selector: "extract:count=green tea"},
		"src:const=":               {Name: "src", Selector: "extract:const="},
		"at=listing:extract:url":   {Name: "at", From: "listing", Selector: "extract:url"},
		`n:int=p::regexp(No (\d))`: {Name: "n", Type: "int", Selector: "p", Pattern: `No (\d)`},
	} {
		got, err := parser.ParseField(spec)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for _, spec := range []string{"", "=a", "a=", "a:=b", "a:integer=b", "a[href=x]", "a=page:", "a=b::regexp(x"} {
		_, err := parser.ParseField(spec)
		assert.Error(t, err, spec)
	}
}

func FuzzParseField(f *testing.F) {
	for _, seed := range []string{
		"title", "p:[]float=li::attr(x)", "n:count=a", `n:int=page:p::regexp((\d))`, "u:url=//li", "j:json=extract:links", "c=column:a", "d:date=path:a",
	} {
		f.Add(seed)
	}
	resp := page(`<title>T</title><p>No 7<li x=1.5><a href=/x>2024-01-02</a>`)
	f.Fuzz(func(t *testing.T, spec string) {
		field, err := parser.ParseField(spec)
		if err != nil || len(spec) > 80 {
			return
		}
		parsed, _ := parser.Fields([]parser.Field{field}, nil).Parse(t.Context(), resp)
		for _, record := range parsed.Items {
			require.NotZero(t, record[0].Kind)
			require.True(t, json.Valid([]byte(lines(t, parsed.Items[:1]))))
		}
	})
}

func TestFieldsHaveValuesAndKinds(t *testing.T) {
	p := fields(t, nil, "status", "t=h1", "n:int=.nope", "d:date=time", "u:[]url=a", "b:bool=b", "e:float=i", "m=meta[name=x]", "k:const=v", "none:[]text=q")
	items := parse(t, p, page(`<meta name=x content=y><h1>H</h1><time>5 March 2024</time><a href=1></a><a href=/2#f></a><b>yes</b><i></i>`)).Items
	assert.Equal(t, `{"status":200,"t":"H","n":null,"d":"2024-03-05","u":["http://shop.test/c/1","http://shop.test/2#f"],"b":true,"e":null,"m":"y","k":"v","none":null}`, lines(t, items))
	var kinds []components.Kind
	for _, f := range items[0][:7] {
		kinds = append(kinds, f.Kind)
	}
	assert.Equal(t, []components.Kind{components.Int, components.Text, components.Int, components.Date, components.JSON, components.Bool, components.Float}, kinds)

	assert.Empty(t, parse(t, fields(t, nil, "t=h1"), page("<p>")).Items)
	assert.Len(t, parse(t, fields(t, nil, "url", "t=h1"), page("<p>")).Items, 1)
}

func TestAURLValueCarriesNoPassword(t *testing.T) {
	resp := page("<a href=/x>x</a><a href=mailto:a@shop.test></a>")
	resp.URL = "http://user:secret@shop.test/"
	assert.Equal(t, `{"u":["http://shop.test/x","mailto:a@shop.test"]}`, lines(t, parse(t, fields(t, nil, "u:[]url=a"), resp).Items))
}

func TestAmbiguousNumbers(t *testing.T) {
	for _, c := range []struct {
		body, selector string
		decimal        rune
		want           any
	}{
		{`<p>1.234`, "p", 0, nil},
		{`<html lang=de><p>1.234`, "p", 0, 1234.0},
		{`<html lang=de><p lang=en>1.234`, "p", 0, 1.234},
		{`<html lang=de><p>1.234`, "p", '.', 1.234},
		{`<html lang=de><p data-price=1.234>`, "p::attr(data-price)", ',', 1.234},
		{`<html lang=de><p data-price=1.234>`, "string(//p/@data-price)", 0, 1.234},
		{`<html lang=de><p data-price="1.234,5 €">`, "//p/@data-price", 0, 1234.5},
		{`<html lang=de><p title=1.234>`, "p::attr(title)", 0, 1234.0},
		{`<html lang=de><meta itemprop=price content=1.234>`, "meta", 0, 1.234},
		{`<html lang=de><p>`, "xpath:1234 div 1000", ',', 1.234},
		{`<html lang=de><script type="application/ld+json">{"price": "1.234"}</script>`, "extract:jsonld:price", ',', 1.234},
	} {
		parsed, err := fields(t, &parser.Options{Decimal: c.decimal}, "x:float="+c.selector).Parse(t.Context(), page(c.body))
		if c.want == nil {
			assert.ErrorContains(t, err, "field x: ")
			continue
		}
		require.NoError(t, err, c.body)
		assert.Equal(t, c.want, parsed.Items[0].Get("x"), c.body)
	}
}

func TestAPatternTakesTheFirstMatchThatFits(t *testing.T) {
	p := fields(t, &parser.Options{Null: []string{"--"}}, `one:int=li::regexp(No (\d+))`, `all:[]int=li::regexp(\d+)`, `no=li::regexp(x)`, "dash:int=li")
	assert.Equal(t, `{"one":7,"all":[7,8],"no":null,"dash":null}`, lines(t, parse(t, p, page("<li>--<li>No 7<li>8 left")).Items))
}

func TestAPageLevelFieldIsComputedOnce(t *testing.T) {
	calls := 0
	own := extract.Field{Kind: components.Int, Get: func(*components.Response) (any, error) {
		calls++
		return int64(calls), nil
	}}
	p := fields(t, &parser.Options{Each: "li", Extract: map[string]extract.Field{"title": own}}, "title")
	assert.Equal(t, "{\"title\":1}\n{\"title\":1}", lines(t, parse(t, p, page("<li><li>")).Items))
}

func TestNoTreeIsBuiltUnlessASelectorNeedsIt(t *testing.T) {
	tooDeep := "<title>T</title>" + strings.Repeat("<div>", 30_000)
	assert.Len(t, parse(t, parser.Links(fields(t, nil, "url", "title"), nil), page(tooDeep)).Items, 1)
	_, err := fields(t, nil, "h=h1").Parse(t.Context(), page(tooDeep))
	assert.Error(t, err)
}

type matchLog struct {
	crawl.NoEngine
	calls []string
}

func (l *matchLog) Matched(selector string, found bool) {
	l.calls = append(l.calls, map[bool]string{true: "+", false: "-"}[found]+selector)
}

func TestMatchesAreReportedOnceAPage(t *testing.T) {
	log := &matchLog{}
	p := fields(t, &parser.Options{Each: "li", Follow: "a.next"}, "url", "name=b", "cell=.//table/tr")
	_, err := p.Parse(crawl.With(t.Context(), log), page("<li><li><b>x</b><li>"))
	require.NoError(t, err)
	require.Len(t, log.calls, 4)
	assert.Equal(t, []string{"+each (li)", "-follow (a.next)", "+name (b)"}, log.calls[:3])
	assert.Regexp(t, `^-cell \(.//table/tr\).*tbody`, log.calls[3])
}

func TestFieldsAreChecked(t *testing.T) {
	for want, p := range map[string]parser.Parser[components.Record]{
		"none is given":        parser.Fields(nil, nil),
		"name of its own":      parser.Fields([]parser.Field{{Name: "url"}, {Name: "url"}}, nil),
		"is no type":           parser.Fields([]parser.Field{{Name: "url", Type: "str"}}, nil),
		"one format":           parser.Fields([]parser.Field{{Name: "a", Selector: "a"}, {Name: "b", Selector: "path:b"}}, nil),
		"picked by path:":      parser.Fields([]parser.Field{{Name: "a", Selector: "name"}}, &parser.Options{Each: "path:items"}),
		"rows:csv, rows:feed,": parser.Fields(nil, &parser.Options{Each: "rows:xls"}),
	} {
		assert.ErrorContains(t, p.Check(), want)
	}
}
