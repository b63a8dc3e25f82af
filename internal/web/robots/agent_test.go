package robots_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/trawl/trawl/internal/web/robots"
)

func TestTheUsersOwnNameIsHeededBesideOurs(t *testing.T) {
	file := []byte("User-agent: MyBot\nUser-agent: MJ12bot\nDisallow: /mine\n\nUser-agent: trawl\nDisallow: /ours\nAllow: /mine\n\n" + anyone + "Disallow: /")
	for agent, named := range map[string]bool{
		"MyBot/1.0":                     true,
		"mybot (+https://a.test/about)": true,
		"MJ12bot/v1.4":                  true,
		"Mozilla/5.0 (compatible; MyBot/1.0; +https://a.test/bot)":                                                    true,
		"Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; MyBot/2.1) Chrome/120.0 Safari/537.36":        true,
		"Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0 Safari/537.36 MyBot/1.0": true,
		"Mozilla/5.0 (X11; Linux x86_64; rv:130.0) Gecko/20100101 Firefox/130.0":                                      false,
		"MyBot-news/1.0": false,
		"":               false,
	} {
		rules := robots.Parse(file, "trawl", agent)
		assert.Equal(t, named, !rules.Allows("/mine"), agent)
		assert.False(t, rules.Allows("/ours"), agent)
		assert.True(t, rules.Allows("/other"), agent)
	}
	invited := []byte("User-agent: MyBot\nAllow: /\n" + anyone + "Disallow: /")
	assert.True(t, robots.Parse(invited, "trawl", "MyBot/1.0").Allows("/a"))
	assert.False(t, robots.Parse(invited, "trawl", "Other/1.0").Allows("/a"))
}

func TestOnlyARuleEndsAGroupsNames(t *testing.T) {
	for _, other := range []string{"Crawl-delay: 1", "Sitemap: /s.xml", "Host: a.test", ""} {
		rules := robots.Parse([]byte("User-agent: trawl\n"+other+"\n"+anyone+"Disallow: /private\n"), "trawl")
		assert.False(t, rules.Allows("/private"), other)
	}
	rules := robots.Parse([]byte("User-agent: trawl\nCrawl-delay: 1\n"+anyone+"Crawl-delay: 9\nDisallow: /private\n"), "trawl")
	assert.Equal(t, time.Second, rules.Delay)
}
