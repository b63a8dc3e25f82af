package readable_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trawl/trawl/internal/markup/readable"
)

func TestHiddenElementsAreLeftOut(t *testing.T) {
	for source, want := range map[string]string{
		`<span style="display:none">7</span>4`:                             "4",
		`<i hidden>7</i>4<b style="color:red; DISPLAY : none!important">1`: "4",
		`<i style="visibility:hidden">00</i>4`:                             "4",
		`<i style="display:none;display:inline">7</i>4`:                    "74",
		`<i hidden=until-found>a</i><b style="background:none">b`:          "ab",
		`<ruby>漢<rp>(</rp><rt>kan</rt><rp>)</rp></ruby>`:                   "漢kan",
	} {
		assert.Equal(t, want, readable.Text(first(t, "p", "<p hidden>"+source)), source)
	}
}

func TestDigitsThatAreSetOffStayApart(t *testing.T) {
	for source, want := range map[string][2]string{
		`from 271<sup>99</sup>`:                     {"from 271⁹⁹"},
		`<sup>$</sup>19.<sup><b>99</b>*</sup>`:      {"$19.⁹⁹*"},
		"19\n<sup>\n99 €</sup>":                     {"19 ⁹⁹ €"},
		`10<sup>-3</sup> m<sup>2</sup>`:             {"10⁻³ m²"},
		`101<sub>2</sub> H<sub>2</sub>O`:            {"101₂ H2O"},
		`1200<sup><a href=#n>12</a></sup>`:          {"1200[12]"},
		`1<sup>st</sup> Reviews <sup>12</sup>`:      {"1st Reviews 12"},
		`<sup><b>1</b><b>2</b></sup>`:               {"12"},
		`$19<span class=price-cents>99</span>`:      {"$1999", "$19⁹⁹"},
		`<b>19</b><i>99</i>`:                        {"1999", "19" + readable.Apart + "99"},
		`<b>1</b><b>999</b> <i class=center>12</i>`: {"1999 12"},
	} {
		p := first(t, "p", "<p>"+source)
		assert.Equal(t, want[0], readable.Text(p), source)
		if want[1] == "" {
			want[1] = want[0]
		}
		assert.Equal(t, want[1], readable.NumberText(p), source)
	}
}

func TestStated(t *testing.T) {
	const none = "none"
	for _, c := range []struct {
		source string
		kind   readable.Kind
		want   string
	}{
		{`<span itemprop=price content="1299.00">From $99/mo`, readable.Number, "1299.00"},
		{`<span itemprop=price content="1299.00">From $99/mo`, readable.Words, none},
		{`<span itemprop=sku content=A1></span>`, readable.Words, "A1"},
		{`<span content=PT30M>30</span>`, readable.Number, none},
		{`<link itemprop=availability href=https://schema.org/InStock>`, readable.Words, "https://schema.org/InStock"},
		{`<p>Posted <relative-time datetime=2021-03-04>3 days ago</relative-time>`, readable.Date, "2021-03-04"},
		{`<p>1 May 2020, updated <time datetime=2021-03-04>today</time>`, readable.Date, none},
		{`<p><data value=1>one</data><data value=2>two</data>`, readable.Number, none},
		{`<abbr title=2021-03-04T10:00>Thursday</abbr>`, readable.Date, "2021-03-04T10:00"},
		{`<meter value=0.7>70%</meter>`, readable.Number, "0.7"},
		{`<input type=checkbox value=1>`, readable.Truth, "false"},
		{`<select><option>1<option selected>2<option>3</select>`, readable.Number, "2"},
	} {
		got, ok := readable.Stated(first(t, "body", "<body>"+c.source).FirstChild, c.kind)
		if !ok {
			got = none
		}
		assert.Equal(t, c.want, got, c.source)
	}
}

func TestAddressOfAPicture(t *testing.T) {
	for source, want := range map[string]string{
		`<img src=/grey.gif data-src=/a.jpg>`:                                   "/a.jpg",
		`<img src=/small.jpg data-original=/a.jpg>`:                             "/a.jpg",
		`<img src=/a.jpg data-lazy=true data-src="/a_{width}.jpg">`:             "/a.jpg",
		`<img src=/a.jpg srcset="/b.jpg 2x">`:                                   "/a.jpg",
		`<img srcset="/w_1,h_1/s.jpg 320w,/w_9,h_9/a.jpg 1280w, /m.jpg 640w">`:  "/w_9,h_9/a.jpg",
		`<img src="data:image/gif;base64,R0" srcset="/s.jpg, /a.jpg 2x">`:       "/a.jpg",
		`<img src=/blur.jpg data-srcset="/a.jpg 2x">`:                           "/a.jpg",
		`<picture><source srcset=/a.webp><img src=/a.jpg></picture>`:            "/a.jpg",
		`<picture><source data-srcset=/a.webp><img src=/i/blank.gif></picture>`: "/a.webp",
		`<video><source src=/a.mp4><source src=/a.webm></video>`:                "/a.mp4",
		`<iframe src=about:blank data-src=/map></iframe>`:                       "/map",
		`<span>Next</span>`: "/around",
	} {
		got, _ := readable.Address(first(t, "a", "<a href=/around>"+source).FirstChild)
		assert.Equal(t, want, got, source)
	}
}
