package extract_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// Each pager is written after the way that a common program marks its own up.
func TestPagersOfCommonKinds(t *testing.T) {
	for name, c := range map[string]struct{ from, body, want string }{
		"commas":               {"/f.php?f=2&start=25", `Goto page <a href="?f=2&start=0">1</a>, <b>2</b>, <a href="?f=2&start=50">3</a>`, "/f.php?f=2&start=50"},
		"an offset in a value": {"/i.php?board=1.0", `Pages: [<strong>1</strong>] <a href="?board=1.20">2</a> <a href="?board=1.40">3</a>`, "/i.php?board=1.20"},
		"a bracketed number":   {"/i.php?board=1.20", `Pages: <a href="?board=1.0">1</a> [2] <a href="?board=1.40">3</a>`, "/i.php?board=1.40"},
		"a title":              {"/f2/", `<a href=/f2/index2.html title="Next Page - Results 21 to 40 of 96">&gt;</a>`, "/f2/index2.html"},
		"counted from 0":       {"/news", `<li class=pager-next><a href="?page=1">next ›</a><li class=pager-last><a href="?page=8">last »</a>`, "/news?page=1"},
		"two arrows":           {"/c?path=20", `<b>1</b> <a href="?path=20&page=2">&gt;</a> <a href="?path=20&page=5">&gt;|</a>`, "/c?path=20&page=2"},
		"a picture":            {"/l.asp?n=1", `<a href="?n=2"><img src="/img/btn_next.gif?v=3"></a>`, "/l.asp?n=2"},
		"a date as a cursor":   {"/", `<a class=blog-pager-older-link href="/search?updated-max=2016-01-02&max-results=7">Ранее</a>`, "/search?updated-max=2016-01-02&max-results=7"},
		"a name as a cursor":   {"/wiki/Category:Tea", `(previous page) (<a href="/w/index.php?title=Category:Tea&pagefrom=Ool">next page</a>)`, "/w/index.php?title=Category:Tea&pagefrom=Ool"},
		"a numbered parameter": {"/news/", `<a href="?PAGEN_1=2">След.</a>`, "/news/?PAGEN_1=2"},
		"back in time":         {"/", `<a href="?skip=10">Previous 10</a>`, "/?skip=10"},
		"previous posts":       {"/page/2/", `<a href=/page/3/>« Previous</a> <a href=/>Next »</a>`, "/page/3/"},
		"Japanese":             {"/s?b=1", `<a href="?b=11">次の10件 &gt;</a>`, "/s?b=11"},
		"a word among others":  {"/l?pagina=2", `<a href="?pagina=3">Ver siguientes ofertas</a>`, "/l?pagina=3"},
		"an unknown language":  {"/l/page/2", `<a href=/l/page/3>Ukurasa unaofuata</a>`, "/l/page/3"},
		"other digits":         {"/l?x=b", `<a href="?x=a">۱</a> <b>۲</b> <a href="?x=c">۳</a>`, "/l?x=c"},
		"worded numbers":       {"/l", `<a href="?page=2">Go to page 2</a> <a href="?page=3">Go to page 3</a>`, "/l?page=2"},
		"ranges":               {"/l", `1-10 | <a href="?r=11">11-20</a> | <a href="?r=21">21-30</a>`, "/l?r=11"},
		"a number alone":       {"/l", `Page 1 of 2 <a href="?page=2">2</a>`, "/l?page=2"},
		"an unknown scheme":    {"/tea.html", `<b>1</b> <a href=/list7x2y.html>2</a> <a href=/list7x3y.html>3</a>`, "/list7x2y.html"},
		"a jump of ten":        {"/l", `<b>1</b> <a href="?page=2">2</a> <a href="?page=3">3</a> <a href="?page=11">다음</a>`, "/l?page=2"},
		"the visitor's order":  {"/l?by=price", `<link rel=next href="/l?p=2"><a href="?by=price&p=2">Next</a>`, "/l?by=price&p=2"},
		"more of something":    {"/", `<a href="/news?offset=10">More news from us</a>`, "/news?offset=10"},
		"without scripts":      {"/l", `<noscript><a href="?page=2">Next</a></noscript>`, "/l?page=2"},
		"a block that loads":   {"/l", `<div class=load-more data-url="/l?page=2">Load more</div>`, "/l?page=2"},
	} {
		assert.Equal(t, "http://shop.test"+c.want, valueOn(t, "next_page", "http://shop.test"+c.from, c.body), name)
	}
}

func TestLinksThatOnlyLookLikeAPager(t *testing.T) {
	for name, c := range map[string]struct{ from, body string }{
		"a headline":       {"/blog/tea", `<link rel=next href=/blog/how-to-brew-a-good-cup-of-oolong>`},
		"a post by its id": {"/?p=2895", `<link rel=stylesheet href=/wp-content/a.css><a rel=next href="?p=2905">Next</a>`},
		"an article":       {"/tea", `<meta property=og:type content=article><p class=pagination><a rel=next href=/oolong>Next</a>`},
		"a product's name": {"/docs", `<a href=/docs/nextjs>Next.js</a> <a class=share-nextdoor href="?share=1">Nextdoor</a>`},
		"a menu":           {"/i.php?page=1", `<a href="?page=2">About us</a> <a href="?page=3">Contact</a>`},
		"another listing":  {"/", `<a href="/teas?page=1">View more</a>`},
		"years":            {"/l/2024", `<a href=/l/2023>2023</a> <b>2024</b> <a href=/l/2025>2025</a>`},
	} {
		assert.Nil(t, valueOn(t, "next_page", "http://shop.test"+c.from, c.body), name)
	}
}
