package parser_test

import (
	"fmt"
	"net/url"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/parser"
)

func TestFollowingAFormOrItsButtonSubmitsIt(t *testing.T) {
	const last = 4
	next := func(button string) func(int) string {
		return func(n int) string {
			if n == last {
				return ""
			}
			return fmt.Sprintf(`<input type=hidden name=page value=%d>%s`, n+1, button)
		}
	}
	for name, c := range map[string]struct {
		follow, method string
		controls       func(n int) string
	}{
		"the form": {"form#pager", "post", next(`<button>Next</button>`)},
		"a button": {"#pager button", "post", next(`<button>Next</button>`)},
		"an input": {"#pager [type=submit]", "post", next(`<input type=submit value=Next>`)},
		"a GET":    {"#pager button", "get", next(`<button>Next</button>`)},
		"a style":  {"#pager button", "post", next(`<button class="btn disabled:opacity-50">Next</button>`)},
		"unending": {"#pager button", "post", func(n int) string { return fmt.Sprintf(`<button name=page value=%d>More</button>`, n+1) }},
		"numbered": {"#pager button", "post", func(int) string {
			return `<button name=page value=1>1</button><button name=page value=2>2</button><button name=page value=3>3</button><button name=page value=4>4</button>`
		}},
		"disabled": {"form#pager", "post", func(n int) string {
			if n == last {
				return `<input type=hidden name=page value=0><button disabled>Next</button>`
			}
			return next(`<button>Next</button>`)(n)
		}},
	} {
		visits := 0
		items, why := walk(t, fields(t, &parser.Options{Each: "li", Follow: c.follow}), get("/"), func(req *components.Request) string {
			u, _ := url.Parse(req.URL)
			sent, _ := url.ParseQuery(u.RawQuery + string(req.Body))
			n := 1
			if visits > 0 {
				assert.Equal(t, "/", u.Path, name)
				assert.True(t, sent.Has("token"), name)
				n, _ = strconv.Atoi(sent.Get("page"))
			}
			visits++
			n = min(n, last)
			return fmt.Sprintf(`<form action=/search><button>Search</button></form><li>%d</li>`+
				`<form id=pager method=%s action=/><input type=hidden name=token value=%d>%s</form>`, n, c.method, visits, c.controls(n))
		})
		assert.Equal(t, "1 2 3 4", items, name)
		assert.Empty(t, why, name)
	}
}
