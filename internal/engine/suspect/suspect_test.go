package suspect_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/engine/suspect"
)

func framed(title, content string) string {
	return `<title>` + title + `</title><link href="/s.css"><header class="top">The shop</header><a href="/help">Help</a>` +
		content + `<footer class="end">Open all night</footer>`
}

func page(path, body string, items int) *suspect.Page {
	url := "https://a.test" + path
	return &suspect.Page{
		Task:     &store.Task{Site: "a.test", Request: components.Request{URL: url}},
		Response: &components.Response{URL: url, StatusCode: http.StatusOK, Body: []byte(body)},
		Items:    items, Wait: func() bool { return false },
	}
}

// inspector has seen some pages of a site.
func inspector() *suspect.Inspector {
	in := new(suspect.Inspector)
	for i := range 3 {
		_, _ = in.Examine(page(fmt.Sprint("/p/", i), framed(fmt.Sprint("Book ", i), "<h1>A book</h1>"), 1))
	}
	return in
}

func TestPagesThatOnlySpeakOfWallsAreSound(t *testing.T) {
	for _, body := range []string{
		framed("Access denied", "<h1>Access denied</h1>A thriller."),
		framed("Are you a robot?", "<p>How to prove that you are human. "+strings.Repeat("It is a long story. ", 100)),
		framed("Contact", `<div class="g-recaptcha"></div>`),
		framed("Login", `<input type="password">`),
		`<title>Captcha solvers, a survey</title><p>In brief.`,
	} {
		_, finding := inspector().Examine(page("/p/9", body, 1))
		assert.Nil(t, finding, body)
	}
}

func TestAChallengeIsKnownWithoutAnyOtherPage(t *testing.T) {
	for _, body := range []string{
		`<title>Just a moment...</title><script>` + strings.Repeat("x", 50_000) + `</script>`,
		`<title>The shop</title><p>Please verify that you are human.`,
		`<title>Attention Required! | Some firewall</title>`,
	} {
		for items := range 2 {
			_, finding := new(suspect.Inspector).Examine(page("/p/9", body, items))
			assert.Equal(t, &suspect.Finding{Why: "the page is a bot check"}, finding, body[:30])
		}
	}
}

func TestManyAddressesThatGiveOneForeignPage(t *testing.T) {
	in := inspector()
	var found []bool
	for i := range 4 {
		_, finding := in.Examine(page(fmt.Sprint("/p/1", i), fmt.Sprint(`<title>Tarkistus</title><div id="ruutu">Odota `, i), 1))
		found = append(found, finding != nil)
	}
	assert.Equal(t, []bool{false, false, true, true}, found)
}

func TestTheLastPageOfOneItemIsNoRepeatOfItsOthers(t *testing.T) {
	in := inspector()
	for i := range 5 {
		p := page(fmt.Sprint("/p/7?reviews=", i), fmt.Sprint(`<h1>Tea</h1><p id="review">Good `, i), 1)
		if i < 4 {
			p.Items, p.Follow = 0, []*components.Request{{URL: fmt.Sprint("?reviews=", i+1), Payload: []byte("tea")}}
		}
		_, finding := in.Examine(p)
		assert.Nil(t, finding, i)
	}
}

func TestKindsOfBlankPage(t *testing.T) {
	for body, want := range map[string]store.Blank{
		framed("Tea", "<p>Ei tuotteita"):       store.Framed,
		framed("Tea", "<p>No products found."): store.SaysEmpty,
		"<h1>Elsewhere</h1>":                   store.Foreign,
	} {
		look, finding := inspector().Examine(page("/about", body, 0))
		assert.Nil(t, finding, body)
		assert.Equal(t, want, look.Blank, body)
	}
	_, finding := inspector().Examine(page("/p/9", framed("Tea", "<p>Something went wrong."), 0))
	assert.ErrorContains(t, finding, "something went wrong")
}

func BenchmarkASoundPage(b *testing.B) {
	in := inspector()
	pages := make([]*suspect.Page, 5000)
	for i := range pages {
		pages[i] = page(fmt.Sprint("/p/", i), framed(fmt.Sprint("Book ", i), strings.Repeat("<p>It is very good.", 50)), 1)
	}
	for i := 0; b.Loop(); i++ {
		_, _ = in.Examine(pages[i%len(pages)])
	}
}
