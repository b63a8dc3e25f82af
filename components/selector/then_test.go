package selector_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trawl/trawl/components/selector"
)

func TestThenCrossesLanguages(t *testing.T) {
	expect(t, page(`<script>if (a) { track("x") }</script><script type=application/json>{"cut": </script>
		<script id=data type=application/json>{"props": {"items": [{"n": "a", "html": "<li>1<li>2"}, {"n": "a"}], "inner": "{\"k\": 5}"}}</script>
		<script>window.__STATE__ = {user: {name: 'Ann',},}; dataLayer.push({sku: 1}); dataLayer.push({sku: 2})</script>
		<script type=text/template><b>held</b></script><div data-props='{"id": 7}'><div><i title="a >> b">x</i></div></div>
		<pre>{"spaced": "a  b"}</pre><!-- <u>gone</u> -->`), map[string]string{
		"script#data >> path:props.items.#.n":            "a|a",
		"script >> path:props.items >> path:html >> li":  "1|2",
		"#data>>path:props.inner>>path:k":                "5",
		"script:not([type]) >> path:user.name":           "Ann",
		"script:not([type]) >> path:__STATE__.user.name": "Ann",
		"script >> path:sku":                             "1|2",
		"script >> b":                                    "held",
		"div::attr(data-props) >> path:id":               "7",
		"pre >> path:spaced":                             "a  b",
		"//comment() >> u":                               "gone",
		`div >> i[title="a >> b"]`:                       "x",
		"div > div >> ./i/@title":                        "a >> b",
	})
	_, err := compile(t, "script >> path:cut").Find(page(`<script type=application/json>{"cut": </script>`))
	assert.ErrorContains(t, err, "cannot read")

	feed := page(`<rss><description>&lt;img src="/a.jpg"&gt;</description></rss>`)
	feed.Header = http.Header{"Content-Type": {"text/xml"}}
	expect(t, feed, map[string]string{"description >> img::attr(src)": "/a.jpg"})

	for _, text := range []string{"a >>", ">> a", "a >> path:$.b", "a >>> b >"} {
		_, err := selector.Compile(text)
		assert.Error(t, err, text)
	}
}

func TestAListOfSpecificationsIsAnObject(t *testing.T) {
	expect(t, page(`<table><thead><tr><td>Name<td>Value</thead><tr><th colspan=2>Size<tr><th>Weight:<td>2 kg<tr><td>Note<td>a`+
		`<tr><th>Width<td>1<th>Note<td>b<tr><td>x<td>y<td>z</table>`+
		`<dl><dt>Colour<dd>red<dd>blue</dd><div><dt>A<dt>B<dd>both</div></dl>`), map[string]string{
		"table >> path:@this": `{"Weight":"2 kg","Note":"a","Width":"1","Note_2":"b"}`,
		"dl >> path:@this":    `{"Colour":"red, blue","A":"both","B":"both"}`,
		"body >> path:Weight": "2 kg",
	})
}

func TestWrappedJSONIsRead(t *testing.T) {
	expect(t, page(`cb({"a": [1, 2]});`), map[string]string{"path:a": "1|2"})
	expect(t, page("{\"a\": 1}\n{\"a\": 2}\n"), map[string]string{"path:#.a": "1|2"})
}
