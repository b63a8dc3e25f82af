package parser_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/parser"
)

func TestJSONDecodesWholeOrByPath(t *testing.T) {
	type Row struct{ ID int64 }
	assert.Equal(t, [][]Row{{{1}, {2}}}, parse(t, parser.JSON[[]Row](nil), page(`[{"id":1},{"id":2}]`)).Items)
	assert.Equal(t, []Row{{9007199254740993}}, parse(t, parser.JSON[Row](nil), page(`{"id":9007199254740993}`)).Items)

	assert.Empty(t, parse(t, parser.JSON[Row](nil), &components.Response{StatusCode: 204}).Items)

	parsed, err := parser.JSON[Row](&parser.Options{Each: "path:rows"}).Parse(t.Context(), page(`{"rows":[{"id":"x"},{"id":2}]}`))
	assert.ErrorContains(t, err, "item 1")
	assert.Equal(t, []Row{{2}}, parsed.Items)
	assert.ErrorContains(t, parser.JSON[Row](&parser.Options{Each: "rows"}).Check(), "path:")

	assert.Equal(t, "{\"b\":1,\"a\":{\"c\":2}}\n{\"value\":3}",
		lines(t, parse(t, fields(t, &parser.Options{Each: "path:@this"}), page(`[{"b":1,"a":{"c":2}},3]`)).Items))
}

func TestXMLDecodesWholeOrByBlock(t *testing.T) {
	type Book struct {
		ID    int    `xml:"id,attr"`
		Title string `xml:"title"`
	}
	type Shelf struct {
		Books []Book `xml:"book"`
	}
	resp := typed("text/xml", `<shelf><book id="1"><title>A &amp; B</title><tag>x</tag><tag>y</tag></book></shelf>`)
	assert.Equal(t, []Shelf{{[]Book{{1, "A & B"}}}}, parse(t, parser.XML[Shelf](nil), resp).Items)
	assert.Equal(t, []Book{{1, "A & B"}}, parse(t, parser.XML[Book](&parser.Options{Each: "//book"}), resp).Items)
	assert.Equal(t, `{"id":"1","title":"A & B","tag":"x","tag_2":"y"}`, lines(t, parse(t, fields(t, &parser.Options{Each: "book"}), resp).Items))

	for _, body := range []string{"<!DOCTYPE html><p>Please log in", ""} {
		_, err := parser.XML[Shelf](nil).Parse(t.Context(), page(body))
		assert.ErrorContains(t, err, "XML", body)
	}
}

func TestCSVAsItIsSaved(t *testing.T) {
	p := fields(t, nil, "name=column:name", "n:int=column:Count")
	for _, body := range []string{
		"Name,Count\n\"a, 5\"\" b\",1\nc,\n",
		"\uFEFFName;Count\r\n\"a, 5\"\" b\";1\r\n;\r\nc\r\n",
		"\n Name \tCount\na, 5\" b\t1\t\n\nc\t",
		"sep=;\nName;Count\na, 5\" b;1\nc;",
	} {
		assert.Equal(t, `{"name":"a, 5\" b","n":1}`+"\n"+`{"name":"c","n":null}`, lines(t, parse(t, p, typed("text/csv", body)).Items), body)
	}
	for body, want := range map[string]string{"a,b\n1,2,3": "row 1 has 3 cells", "a,b\n1,\"cut": "not valid CSV", "<!DOCTYPE html>": "web page"} {
		_, err := p.Parse(t.Context(), typed("text/csv", body))
		assert.ErrorContains(t, err, want)
	}
	assert.Equal(t, `{"a":"007","a_2":"2","column_3":"3"}`,
		lines(t, parse(t, fields(t, &parser.Options{Each: "rows:csv"}), typed("text/csv", "a,a,\n007,2,3")).Items))
}

func TestTablesAsRows(t *testing.T) {
	resp := page(`<html lang=de><table><tr><th>Ort<th>Zahl<tr><td>Köln<td>1.234</table><table id=b><tr><th>X<th>Y<tr><td>1<td>2</table>`)
	assert.Equal(t, `{"X":"1","Y":"2"}`, lines(t, parse(t, fields(t, &parser.Options{Each: "rows:table=#b"}), resp).Items))

	type Town struct {
		Name   string `column:"Ort"`
		People *int   `column:"Zahl"`
	}
	assert.Equal(t, []Town{{"Köln", new(1234)}, {}}, parse(t, parser.Struct[Town](&parser.Options{Each: "rows:table"}), resp).Items)
}

func TestFeeds(t *testing.T) {
	want := parser.Entry{
		Title: "Tea & cake", URL: "http://shop.test/1", ID: "one", Author: "Shop", Summary: "<p>Hot</p>",
		Categories: []string{"a", "b"}, Enclosure: "http://shop.test/1.mp3",
	}
	for _, body := range []string{
		`<?xml version="1.0"?><rss version="2.0"><channel><title>Feed</title><item><title>Tea & cake</title><link> /1 </link>
		<guid isPermaLink="false">one</guid><pubDate>Tue, 05 Mar 2024 10:00:00 GMT</pubDate><dc:creator>Shop</dc:creator>
		<description><![CDATA[<p>Hot</p>]]></description><category>a</category><category>b</category><enclosure url="/1.mp3"/></item></channel></rss>`,
		`<feed xmlns="http://www.w3.org/2005/Atom"><author><name>Shop</name></author><entry><title type="html">&lt;b>Tea&lt;/b> &amp;amp; cake</title>
		<link rel="enclosure" href="/1.mp3"/><link href="/1"/><id>one</id><published>2024-03-05T11:00:00+01:00</published>
		<summary type="xhtml"><p>Hot</p></summary><category term="a"/><category term="b"/></entry></feed>`,
	} {
		items := parse(t, parser.Feed(nil), page(body)).Items
		require.Len(t, items, 1)
		assert.Equal(t, "2024-03-05T10:00:00Z", items[0].Published.UTC().Format(time.RFC3339))
		items[0].Published = nil
		assert.Equal(t, want, items[0])

		record := parse(t, fields(t, &parser.Options{Each: "rows:feed"}), page(body)).Items[0]
		assert.IsType(t, time.Time{}, record.Get("published"))
		assert.Equal(t, []any{"a", "b"}, record.Get("categories"))

		p := fields(t, &parser.Options{Each: "rows:feed", Detail: "column:url"}, "name=column:title", "h=h1")
		assert.Equal(t, `{"name":"Tea & cake","h":"H"}`, lines(t, parse(t, p, answer(parse(t, p, page(body)).Follow[0], "<h1>H")).Items))
	}
	rdf := parse(t, parser.Feed(nil), page(`<rdf:RDF><channel/><item rdf:about="one"><title>T</title></item></rdf:RDF>`)).Items
	assert.Equal(t, []parser.Entry{{Title: "T", ID: "one"}}, rdf)

	_, err := parser.Feed(nil).Parse(t.Context(), page("<html><p>Moved</html>"))
	assert.ErrorContains(t, err, "not an RSS or Atom feed")
}

func TestCSVLosesNoRowOrColumn(t *testing.T) {
	p := fields(t, &parser.Options{Each: "rows:csv"})
	for body, want := range map[string]string{
		"a,b\r1,2\r":             `{"a":"1","b":"2"}`,
		"sep=|\r\na|b\r\n1|2":    `{"a":"1","b":"2"}`,
		"Name;Price, net\nTea;2": `{"Name":"Tea","Price, net":"2"}`,
	} {
		assert.Equal(t, want, lines(t, parse(t, p, typed("text/csv", body)).Items), body)
	}
	_, err := p.Parse(t.Context(), typed("text/csv", "a,b\n5\" nail,1\n\"Low\" album,2\nc,3\n"))
	assert.ErrorContains(t, err, "line 3", "an inch mark must not let a later quote swallow rows")
}

func TestAFeedsAuthorMayFollowItsEntries(t *testing.T) {
	items := parse(t, parser.Feed(nil), page(`<feed><entry><id>1</id><source><entry/></source></entry>
		<entry><id>2</id><author><name>Own</name></author></entry><entry><id>3</id><author><name>Open</feed>`)).Items
	assert.Equal(t, []parser.Entry{{ID: "1"}, {ID: "2", Author: "Own"}, {ID: "3", Author: "Open"}}, items)

	items = parse(t, parser.Feed(nil), page(`<feed><entry><id>1</id></entry><author><name>Shop</name></author></feed>`)).Items
	assert.Equal(t, []parser.Entry{{ID: "1", Author: "Shop"}}, items)
}
