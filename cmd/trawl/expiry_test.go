package main

import (
	"fmt"
	"net/http"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAPOSTThatMetALoginIsRetriedAsAPOST(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(r.PostFormValue("page"))
		switch {
		case r.URL.Path == "/login":
			fmt.Fprint(w, `<h1>Log in</h1><form><input type=password></form>`)
		case page == 2 && r.Header.Get("Cookie") != "session=new":
			http.Redirect(w, r, "/login", http.StatusSeeOther)
		case page == 3:
			fmt.Fprint(w, `<p>order 3</p>`)
		default:
			fmt.Fprintf(w, `<p>order %d</p><form method=post><button name=page value=%d>Next</button></form>`, page, page+1)
		}
	})
	scrape := []string{"scrape", url + "/orders", "--each", "p", "-f", "id=.", "--follow", "button", "--delay", "0", "--attempts", "1", "-o", "out.csv"}
	assert.Contains(t, expect(t, exitFailures, append(scrape, "-H", "Cookie: session=old")...).stderr, "the page asks for a login")
	expect(t, exitComplete, append(scrape, "-H", "Cookie: session=new", "--retry-failed")...)
	assert.Equal(t, [][]string{{"order 0"}, {"order 1"}, {"order 2"}, {"order 3"}}, rows(t, "out.csv"))
}

func TestEveryPageThatIsSentToOneLoginFails(t *testing.T) {
	for name, robots := range map[string]string{"a login": "", "a login that robots.txt forbids": "User-agent: *\nDisallow: /login"} {
		t.Run(name, func(t *testing.T) {
			url := serve(t, func(w http.ResponseWriter, r *http.Request) {
				switch {
				case r.URL.Path == "/robots.txt":
					fmt.Fprint(w, robots)
				case r.URL.Path == "/login":
					fmt.Fprint(w, `<h1>Log in</h1><form><input type=password></form>`)
				case r.URL.Path > "/5" && r.Header.Get("Cookie") != "session=new":
					http.Redirect(w, r, "/login", http.StatusFound)
				default:
					fmt.Fprintf(w, `<h1>order %s</h1>`, r.URL.Path)
				}
			})
			scrape := []string{"scrape", url + "/[1-8]", "-f", "id=h1", "--concurrency", "1", "--delay", "0", "--attempts", "1", "-o", "out.csv"}
			assert.Contains(t, expect(t, exitFailures, append(scrape, "-H", "Cookie: session=old")...).stderr, "3 pages failed")
			expect(t, exitComplete, append(scrape, "-H", "Cookie: session=new", "--retry-failed")...)
			assert.Len(t, rows(t, "out.csv"), 8)
		})
	}
}

func TestAPageThatIsOnlyNamedLikeALoginIsReadOnce(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/docs/auth" {
			http.Redirect(w, r, "/docs/auth", http.StatusMovedPermanently)
		}
		fmt.Fprint(w, `<h1>How tokens work</h1>`)
	})
	expect(t, exitComplete, "scrape", url+"/{old,older,docs/auth}", "-f", "title=h1", "--delay", "0", "-o", "out.csv")
	assert.Equal(t, [][]string{{"How tokens work"}}, rows(t, "out.csv"))
}
