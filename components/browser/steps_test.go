package browser_test

import (
	"fmt"
	"image/color"
	"image/png"
	"io"
	"maps"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/browser"
	"github.com/trawl/trawl/components/sender"
)

func TestStepsFillInAFormAndFollowIt(t *testing.T) {
	t.Parallel()
	const form = `<form method=post action=/find><input name=q value=old><input name=note value=old><input name=day type=date>
		<select name=size><option value=s>Small<option value=l>Large</select><input type=checkbox name=new><button hidden>x</button><button>Go</button></form>`
	s := newSite(t, map[string]string{
		"/static": form,
		"/drawn":  drawing("setTimeout(() => document.body.appendChild(document.createElement('div')).attachShadow({mode: 'closed'}).innerHTML = `" + form + "`, 200)"),
	})
	s.HandleFunc("POST /find", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		http.Redirect(w, r, "/found/?"+string(body), http.StatusSeeOther)
	})
	s.HandleFunc("/found/", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, drawing(`show(location.search)`)+"<a href=next>")
	})
	r := newRig(t, viaProxy(t, s), browser.Options{WaitFor: "p", Steps: []browser.Step{
		browser.Click("#banner").Optional(),
		browser.Select("select", "Large"),
		browser.Click("//input[@name='new']"),
		browser.Fill("[name=day]", "2026-03-01"),
		browser.Fill("[name=note]", ""),
		browser.Fill("[name=q]", "green tea"),
		browser.Press("", "Enter"),
		browser.Wait("a"),
	}})
	for _, path := range []string{"/static", "/drawn"} {
		resp := r.get(shopURL + path)
		assert.Equal(t, []string{"?q=green+tea&note=&day=2026-03-01&size=l&new=on"}, texts(resp, "p"), path)
		assert.Equal(t, []string{shopURL + "/found/next"}, linksOf(t, resp))
	}
}

func TestBadStepsAreNamedWithoutTheirText(t *testing.T) {
	for want, step := range map[string]browser.Step{
		"step 1 (fill) needs a selector": browser.Fill("", "secret"),
		"step 1 (fill a[[): ":            browser.Fill("a[[", "secret"),
		`no key is named "Entr"`:         browser.Press("a", "Entr"),
	} {
		err := browser.Render(sender.HTTP(nil), &browser.Options{Steps: []browser.Step{step}}).Check()
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "secret")
	}
}

// newMembersSite has a login that a script draws. Its API takes the cookie and the
// token of the latest login.
func newMembersSite(t *testing.T) (s *site, logins *atomic.Int32) {
	logins = new(atomic.Int32)
	s = newSite(t, map[string]string{
		"/login": drawing(`document.body.innerHTML = "<input id=user><input id=password type=password><button>Log in</button>";
			document.querySelector("button").onclick = async () => {
				const answer = await fetch("/api/login", {method: "POST", body: user.value + ":" + password.value});
				if (!answer.ok) return show("wrong");
				localStorage["app.auth"] = await answer.text();
				location = "/account";
			}`),
		"/account": drawing(`show(await get("/api/me", {headers: {Authorization: "Bearer " + JSON.parse(localStorage["app.auth"]).token}}))`),
	})
	s.Handle("/start", http.RedirectHandler("/login", http.StatusFound))
	s.HandleFunc("POST /api/login", func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); string(body) != "ann:sesame" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		n := logins.Add(1)
		w.Header().Set("Set-Cookie", fmt.Sprintf("id=%d; HttpOnly; Path=/", n))
		fmt.Fprintf(w, `{"token": "t%d"}`, n)
	})
	s.HandleFunc("/api/me", func(w http.ResponseWriter, r *http.Request) {
		if n := logins.Load(); r.Header.Get("Cookie") != fmt.Sprint("id=", n) || r.Header.Get("Authorization") != fmt.Sprint("Bearer t", n) {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		fmt.Fprint(w, "ann")
	})
	s.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Header.Get("Authorization"), r.Header.Get("X-Own"))
	})
	return s, logins
}

func logIn(password string, headers map[string]string) sender.Login {
	steps := []browser.Step{browser.Fill("#user", "ann"), browser.Fill("#password", password), browser.Click("button")}
	return browser.Login(shopURL+"/start", steps, &browser.LoginOptions{Headers: headers, Timeout: 2 * time.Minute})
}

func TestALoginInTheBrowserServesPlainHTTP(t *testing.T) {
	t.Parallel()
	s, logins := newMembersSite(t)
	session := sender.Session(viaProxy(t, s), logIn("sesame", map[string]string{"X-Own": " and {app.auth.token}"}), nil)
	r := newRig(t, session, browser.Options{})
	get := func(url string) string {
		resp, err := session.Send(t.Context(), &components.Request{URL: url})
		require.NoError(t, err)
		return resp.Text()
	}
	assert.Equal(t, "ann", get(shopURL+"/api/me"))
	assert.Equal(t, "Bearer t1and t1", get(shopURL+"/echo"))
	assert.Empty(t, get("http://trawl-test-other.com/echo"), "another seed gets no token")

	logins.Add(1) // the session lapses
	assert.Equal(t, "ann", get(shopURL+"/api/me"))
	assert.EqualValues(t, 3, logins.Load())
	assert.Equal(t, []string{"ann"}, texts(r.get(shopURL+"/account"), "p"), "a rendered page has the login's storage")
}

func TestALoginThatIsRefusedSaysSo(t *testing.T) {
	t.Parallel()
	s, _ := newMembersSite(t)
	newRig(t, sender.HTTP(nil), browser.Options{}) // skips where there is no browser
	err := sender.Session(viaProxy(t, s), logIn("guess", nil), nil).Open(t.Context())
	require.ErrorContains(t, err, "check the user name and password ("+shopURL+"/api/login answered 401)")
	assert.NotContains(t, err.Error(), "guess")
}

func TestAScreenshotShowsTheWholePageAndDataIsListed(t *testing.T) {
	t.Parallel()
	s := newSite(t, map[string]string{
		"/data": `{"a": 1}`, "/text": "text",
		"/{$}": drawing(`await get("/data", {method: "POST", body: "q"}); await get("/text"); show(1)`) +
			`<div style="height: 2000px"></div><img src=/red.svg style="position: absolute; top: 1500px; left: 0">`,
	})
	s.HandleFunc("/red.svg", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "image/svg+xml")
		fmt.Fprint(w, `<svg xmlns="http://www.w3.org/2000/svg" width="50" height="50"><rect width="50" height="50" fill="red"/></svg>`)
	})
	r := newRig(t, viaProxy(t, s), browser.Options{Screenshots: t.TempDir()})
	var calls sync.Map
	ctx := browser.OnData(t.Context(), func(resp *components.Response) {
		calls.Store(fmt.Sprintf("%s %s %s", resp.Request.Method, resp.URL, resp.Request.Body), resp.Text())
	})
	resp, err := r.Send(ctx, &components.Request{URL: shopURL})
	require.NoError(t, err)
	assert.Equal(t, map[any]any{"POST " + shopURL + "/data q": `{"a": 1}`}, maps.Collect(calls.Range))

	file, err := os.Open(resp.Header.Get(browser.ScreenshotHeader))
	require.NoError(t, err)
	defer file.Close()
	picture, err := png.Decode(file)
	require.NoError(t, err)
	assert.Greater(t, picture.Bounds().Dy(), 2000)
	assert.Equal(t, color.RGBA{R: 255, A: 255}, color.RGBAModel.Convert(picture.At(25, 1525)))
}
