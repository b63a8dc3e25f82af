package robots_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/trawl/trawl/internal/testkit/testenv"
	"github.com/trawl/trawl/internal/web/robots"
	"github.com/trawl/trawl/internal/web/weburl"
)

const anyone = "User-agent: *\n"

func TestRules(t *testing.T) {
	for name, c := range map[string]struct{ file, blocked, allowed string }{
		"byte order mark":   {"\xEF\xBB\xBFUser-agent: *\r\nDisallow: /staff", "/staff", "/"},
		"wildcard in query": {anyone + "Disallow: /*sort=", "/?sort=up", "/sort"},
		"any query":         {anyone + "Disallow: /*?", "/a?b", "/a"},
		"leading wildcard":  {anyone + "Disallow: */tmp", "/tmp /a/tmp", "/a"},
		"end anchor":        {anyone + "Disallow: /\nAllow: /*/n=*/$", "/x/n=4/y", "/x/n=4/ /robots.txt"},
		"escapes":           {anyone + "Disallow: /é\nDisallow: /%7ea\nDisallow: /x%2Fy\nDisallow: /s%2A", "/%c3%a9 /~a /x%2fy /s*", "/x/y /st"},
		"sloppy lines":      {"USER AGENT : * # all\rDisallow /a\r<p>\rDisallow:\r", "/a", "/b"},
		"own empty group":   {anyone + "Disallow: /\nUser-agent: ourbot\nDisallow:", "", "/"},
		"shared group":      {"User-agent: OurBot/2\n\nSitemap: /s\nUser-agent: x\nDisallow: /a", "/a", "/b"},
		"longer name":       {"User-agent: ourbot-news\nDisallow: /", "", "/"},
		"own groups merge, longest wins, Allow wins ties": {
			anyone + "Disallow: /\nUser-agent: bot\nDisallow: /\nUser-agent: OurBot\nDisallow: /a\nAllow: /a/pub\n" +
				"User-agent: ourbot\nDisallow: /b\nDisallow: /c\nAllow: /c", "/a/x /b", "/a/pub /c /d"},
	} {
		rules := robots.Parse([]byte(c.file), "ourbot/1.0")
		for uri := range strings.FieldsSeq(c.blocked) {
			assert.False(t, rules.Allows(uri), "%s: %s", name, uri)
		}
		for uri := range strings.FieldsSeq(c.allowed) {
			assert.True(t, rules.Allows(uri), "%s: %s", name, uri)
		}
	}
	assert.True(t, (*robots.Rules)(nil).Allows("/"))
}

func TestDelayIsOursAndSitemapsAreEveryones(t *testing.T) {
	rules := robots.Parse([]byte(anyone+"Crawl-delay: 0.5\nUser-agent: otherbot\nCrawl-delay: 30\nSitemap: http://a.test/s.xml"), "trawl")
	assert.Equal(t, 500*time.Millisecond, rules.Delay)
	assert.Equal(t, []string{"http://a.test/s.xml"}, rules.Sitemaps)
	for value, want := range map[string]time.Duration{"-1": 0, "soon": 0, "NaN": 0, "1e30": 365 * 24 * time.Hour} {
		assert.Equal(t, want, robots.Parse([]byte(anyone+"Crawl-delay: "+value), "trawl").Delay, value)
	}
}

func TestWhatIsPastTheSizeLimitIsIgnored(t *testing.T) {
	const kept = "\nDisallow: /early\nDisallow: /"
	file := anyone + strings.Repeat("#", robots.MaxSize-len(anyone+kept)) + kept + "cut\nDisallow: /late\n"
	rules := robots.Parse([]byte(file), "trawl")
	assert.False(t, rules.Allows("/early"))
	assert.True(t, rules.Allows("/late"))
}

func TestPatternsMatchAsRegularExpressionsDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern := rapid.StringMatching(`/[ab*]{0,6}\$?`).Draw(t, "pattern")
		uri := rapid.StringMatching(`/[ab]{0,8}`).Draw(t, "uri")
		matches := regexp.MustCompile("^" + strings.ReplaceAll(pattern, "*", ".*")).MatchString(uri)
		assert.Equal(t, !matches, robots.Parse([]byte(anyone+"Disallow: "+pattern), "trawl").Allows(uri))
	})
}

func TestGooglesStandardCases(t *testing.T) {
	data, err := os.ReadFile(testenv.Data(t, "robots", "spec-cases.json"))
	require.NoError(t, err)
	var cases []struct {
		Name, URL, UserAgent string
		File                 []byte `json:"robotstxt_base64"`
		Kind                 string `json:"standard_or_google_specific"`
		Allowed              bool
	}
	require.NoError(t, json.Unmarshal(data, &cases))
	var missed []string
	for _, c := range cases {
		u, err := weburl.Parse(cmp.Or(c.URL, "http://a.test"))
		require.NoError(t, err, c.Name)
		if c.Kind == "standard" && robots.Parse(c.File, c.UserAgent).Allows(u.RequestURI()) != c.Allowed {
			missed = append(missed, c.Name)
		}
	}
	assert.ElementsMatch(t, []string{
		// RFC 9309 always allows /robots.txt,
		"stress/327748/0/5", "stress/369883/0/5", "stress/369883/0/9", "stress/860237/0/9",
		// and compares URLs whatever their percent-encoding.
		"correctness/non-ascii-paths/1/1", "correctness/non-ascii-paths/2/1", "correctness/non-ascii-paths/3/0",
		// A site that forbids "AB42bot" means that crawler, though the RFC allows no digits in a name.
		"stress/369883/0/6", "stress/369883/0/7",
	}, missed)
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(anyone+"Disallow: /*a%2a$\nAllow: /é\nCrawl-delay: 1e3\nSitemap: x"), "/ba*")
	f.Fuzz(func(t *testing.T, file []byte, uri string) {
		rules := robots.Parse(file, "trawl")
		require.GreaterOrEqual(t, rules.Delay, time.Duration(0))
		crlf := robots.Parse([]byte(strings.ReplaceAll(string(file), "\n", "\r\n")), "TRAWL")
		require.Equal(t, rules.Allows(uri), crlf.Allows(weburl.NormalEscapes(uri)) || uri == "/robots.txt")
	})
}

func BenchmarkAllows(b *testing.B) {
	for _, n := range []int{50, 5000} {
		var file strings.Builder
		for i := range n {
			fmt.Fprintf(&file, "Disallow: /section%d/*/edit\n", i)
		}
		rules := robots.Parse([]byte(anyone+file.String()), "trawl")
		b.Run(fmt.Sprint(n, "rules"), func(b *testing.B) {
			for b.Loop() {
				rules.Allows("/section/7/page.html?a=1")
			}
		})
	}
}
