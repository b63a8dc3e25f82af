package sender_test

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/componenttest"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/internal/web/fault"
)

// A club is a site for members. Its home page has the login form for visitors.
type club struct {
	url   string
	lapse string // how it turns a visitor away: "401", "redirect" or "form"

	mu       sync.Mutex
	members  map[string]string // by session id
	password string
	down     bool
	logins   int
}

func newClub(t *testing.T, lapse string) *club {
	c := &club{lapse: lapse, members: map[string]string{}, password: "hunter2"}
	c.url = serve(t, c.handle).URL
	return c
}

func (c *club) handle(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	w.Header().Set("Content-Type", "text/html")
	cookie := func(name string) string {
		found, err := r.Cookie(name)
		if err != nil {
			return ""
		}
		return found.Value
	}
	switch member, path := c.members[cookie("sid")], r.URL.Path; {
	case r.Method == http.MethodPost && path == "/login":
		c.logins++
		switch {
		case c.down:
			w.WriteHeader(http.StatusServiceUnavailable)
		case r.FormValue("csrf") == "" || r.FormValue("csrf") != cookie("csrf") || r.FormValue("pass") != c.password:
			c.form(w)
		default:
			c.members[strconv.Itoa(c.logins)] = r.FormValue("user")
			w.Header().Set("Set-Cookie", "sid="+strconv.Itoa(c.logins))
			http.Redirect(w, r, "/account", http.StatusSeeOther)
		}
	case path == "/home":
		http.Redirect(w, r, "/", http.StatusMovedPermanently)
	case member != "" && path == "/account":
		fmt.Fprint(w, `<form><input type=password name=pass><input type=password name=again></form>`)
	case member != "" && path != "/admin":
		fmt.Fprint(w, path, " for ", member, r.FormValue("page"))
	case path == "/" || c.lapse == "form":
		c.form(w)
	case c.lapse == "redirect":
		http.Redirect(w, r, "/?next="+path, http.StatusFound)
	default:
		w.WriteHeader(http.StatusUnauthorized)
	}
}

func (c *club) form(w http.ResponseWriter) {
	w.Header().Set("Set-Cookie", fmt.Sprint("csrf=t", c.logins))
	fmt.Fprintf(w, `<form action=/search><input name=q></form><form method=post action=/login>
		<input type=hidden name=csrf value=t%d><input name=user><input type=password name=pass></form>`, c.logins)
}

// expire ends every session, and makes any other change under the lock.
func (c *club) expire(changes ...func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.members)
	for _, change := range changes {
		change()
	}
}

func (c *club) loginCount() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.logins
}

func (c *club) session(inner components.HTTPSender, user string) *sender.SessionSender {
	return sender.Session(inner, sender.FormLogin(c.url+"/", "", url.Values{"user": {user}, "pass": {"hunter2"}}), nil)
}

func TestAnExpiredSessionLogsInOnceForAllWorkers(t *testing.T) {
	for _, lapse := range []string{"401", "redirect", "form"} {
		t.Run(lapse, func(t *testing.T) {
			c := newClub(t, lapse)
			s := c.session(client(t, nil), "ann")
			require.NoError(t, s.Open(t.Context()))
			assert.Equal(t, 1, c.loginCount())

			c.expire()
			var workers sync.WaitGroup
			for i := range 16 {
				workers.Go(func() {
					resp, err := s.Send(t.Context(), &request{
						Method: "POST", URL: c.url + "/list", Body: fmt.Append(nil, "page=", i),
						Header: http.Header{"Content-Type": {"application/x-www-form-urlencoded"}},
					})
					if assert.NoError(t, err) {
						assert.Equal(t, fmt.Sprint("/list for ann", i), string(resp.Body))
					}
				})
			}
			workers.Wait()
			assert.Equal(t, 2, c.loginCount())
		})
	}
}

func TestOrdinaryPagesAreNotTakenForExpiry(t *testing.T) {
	c := newClub(t, "401")
	s := c.session(client(t, nil), "ann")
	assert.Contains(t, get(t, s, c.url+"/account"), "again", "a form to change the password")
	assert.Equal(t, 301, send(t, s, &request{URL: c.url + "/home"}).StatusCode, "a redirect to where the form was")
	c.expire()
	assert.Equal(t, 401, send(t, s, &request{URL: c.url + "/robots.txt"}).StatusCode)
	assert.Equal(t, 1, c.loginCount())
}

func TestARejectedLoginIsNotRepeated(t *testing.T) {
	c := newClub(t, "form")
	s := c.session(client(t, nil), "ann")
	get(t, s, c.url+"/a")
	c.expire(func() { c.password = "changed" })
	for range 5 {
		err := fails(t, s, &request{URL: c.url + "/a"}, "login")
		assert.ErrorContains(t, err, "check the user name and password")
		assert.NotContains(t, err.Error(), "hunter2")
	}
	assert.Equal(t, 2, c.loginCount())
	require.NoError(t, s.Close())
	assert.Error(t, s.Open(t.Context()))
}

func TestALoginThatMeetsAnOutageIsTriedAgain(t *testing.T) {
	c := newClub(t, "401")
	s := c.session(client(t, nil), "ann")
	get(t, s, c.url+"/a")
	c.expire(func() { c.down = true })
	_ = fails(t, s, &request{URL: c.url + "/a"}, fault.Rejected)
	c.expire(func() { c.down = false })
	assert.Equal(t, "/a for ann", get(t, s, c.url+"/a"))
}

func TestALoginThatDoesNotHelpIsAnErrorAndNoLoop(t *testing.T) {
	c := newClub(t, "form")
	s := c.session(client(t, nil), "ann")
	for range 20 {
		_ = fails(t, s, &request{URL: c.url + "/admin"}, "login")
	}
	assert.Equal(t, 3, c.loginCount())
	get(t, s, c.url+"/a")
	c.expire()
	assert.Equal(t, "/a for ann", get(t, s, c.url+"/a"))
}

func TestSessionsOnOneSenderAreKeptApart(t *testing.T) {
	c, shared := newClub(t, "401"), client(t, nil)
	ann, bob := c.session(shared, "ann"), c.session(shared, "bob")
	for range 2 {
		assert.Equal(t, "/a for ann", get(t, ann, c.url+"/a"))
		assert.Equal(t, "/a for bob", get(t, bob, c.url+"/a"))
	}
	assert.Equal(t, 401, send(t, shared, &request{URL: c.url + "/a"}).StatusCode)
}

func TestLogoutLinksAreNotSent(t *testing.T) {
	c := newClub(t, "401")
	s := c.session(client(t, nil), "ann")
	for _, path := range []string{"/logout", "/users/sign_out", "/Account/LogOff", "/logout.php", "/wp-login.php?action=logout&n=1"} {
		_ = fails(t, s, &request{URL: c.url + path}, "logout link")
	}
	get(t, s, c.url+"/help/how-to-log-out")
}

func TestALoginFormIsNeverSavedAsADownload(t *testing.T) {
	c := newClub(t, "form")
	s := c.session(client(t, nil), "ann")
	require.NoError(t, s.Open(t.Context()))
	c.expire()
	var file bytes.Buffer
	_, err := s.Send(crawl.WithSink(t.Context(), sinkTo(&file)), &request{URL: c.url + "/report.pdf"})
	require.NoError(t, err)
	assert.Equal(t, "/report.pdf for ann", file.String())
}

func TestATokenLoginWithItsOwnSignOfExpiry(t *testing.T) {
	api := componenttest.NewSender().
		On("https://api.test/token", componenttest.JSON("t1"), componenttest.JSON("t2")).
		On("https://api.test/rows", componenttest.JSON(`"expired"`), componenttest.JSON("[]"))
	s := sender.Session(api, func(ctx context.Context, s components.HTTPSender) (http.Header, error) {
		resp, err := s.Send(ctx, &request{Method: "POST", URL: "https://api.test/token"})
		if err != nil {
			return nil, err
		}
		return http.Header{"Authorization": {"Bearer " + resp.Text()}}, nil
	}, &sender.SessionOptions{Expired: func(r *components.Response) bool { return strings.Contains(r.Text(), "expired") }})

	resp := send(t, s, &request{URL: "https://api.test/rows"})
	assert.Equal(t, "[]", resp.Text())
	assert.Empty(t, resp.Request.Header)
	get(t, s, "https://api.test/rows")
	send(t, s, &request{URL: "https://cdn.test/", Seed: "https://api.test/"})
	var tokens []string
	for _, req := range api.Requests() {
		tokens = append(tokens, req.Header.Get("Authorization"))
	}
	assert.Equal(t, []string{"", "Bearer t1", "", "Bearer t2", "Bearer t2", ""}, tokens)
}

func TestAPasswordIsNotSentAstray(t *testing.T) {
	form := func(action string) componenttest.Answer {
		return componenttest.Page(`<form method=post action="` + action + `"><input type=password name=pass></form>`)
	}
	site := componenttest.NewSender().
		On("https://a.test/plain", form("http://a.test/in")).
		On("https://a.test/relay", form("/in")).
		On("https://a.test/in", componenttest.Answer{Status: 307, Header: http.Header{"Location": {"https://b.test/"}}})
	for page, want := range map[string]string{"plain": "unencrypted", "relay": "on to https://b.test", "gone": "answered 404"} {
		s := sender.Session(site, sender.FormLogin("https://a.test/"+page, "", url.Values{"pass": {"hunter2"}}), nil)
		assert.ErrorContains(t, s.Open(t.Context()), want)
	}
	assert.NotContains(t, site.URLs(), "http://a.test/in")
	assert.NotContains(t, site.URLs(), "https://b.test/")
}
