package checks_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/store/sqlite"
)

// teaShop returns a job that has had one good run, on 200 products on 10 pages.
func teaShop(t *testing.T, prepare ...func(*job, *shop)) (*job, *shop) {
	s := newShop("a.test", 20, map[string]int{"tea": 200})
	j := newJob(t, t.TempDir(), s)
	for _, f := range prepare {
		f(j, s)
	}
	j.quietly()
	return j, s
}

// refused makes a run that must fail its checks, and leave the output as it was.
func (j *job) refused(because string) night {
	before := j.read(j.output)
	n := j.run()
	j.ErrorIs(n.err, trawl.ErrCheckFailed)
	j.ErrorContains(n.err, because)
	j.Empty(n.changes)
	j.Equal(before, j.read(j.output))
	return n
}

// byProductPage has the job read each product's own page, from a list of them.
func byProductPage(j *job, s *shop) {
	var urls []string
	for _, p := range s.products() {
		urls = append(urls, s.url("/p/"+p.ID))
	}
	j.seeds = seeds.URLs(urls...)
}

func TestAPageBehindAWallHidesTheRestOfItsListing(t *testing.T) {
	faults := map[string]answer{"404": status(http.StatusNotFound)}
	for name, wall := range walls {
		faults[name] = wall
	}
	for name, fault := range faults {
		t.Run(name, func(t *testing.T) {
			j, s := teaShop(t)
			s.faults[pagePath("tea", 7)] = fault
			j.Equal(80, j.refused("80 of the 200 earlier items").Unknown)

			j.options.Key = nil
			j.Equal(80, j.refused("80 of the 200 earlier items").Unknown, "without a key")
		})
	}
}

func TestAFewUnknownItemsAreToldOfAndCarriedOver(t *testing.T) {
	j, s := teaShop(t)
	s.faults[pagePath("tea", 10)] = walls["bot check"]
	n := j.run()
	j.ErrorIs(n.err, trawl.ErrPagesFailed)
	j.Equal(map[string]int{crawl.FailSuspect: 1}, n.FailedBy)
	j.Len(slices.DeleteFunc(j.requests, func(url string) bool { return !strings.HasSuffix(url, "=10") }), 3, "it is asked for again")
	j.Empty(n.changes)
	j.Len(j.read("out.json"), 180)

	ledger, err := sqlite.OpenLedger(filepath.Join(j.dir, "job.trawl"))
	j.NoError(err)
	unknown := 0
	for item, err := range ledger.UnknownItems(t.Context()) {
		j.NoError(err)
		j.Equal("https://a.test/c/tea?page=10 failed (suspect page)", item.Why)
		unknown++
	}
	j.Equal(20, unknown)
	j.NoError(ledger.Close())

	s.mend()
	s.categories["tea"] = s.categories["tea"][:199]
	j.Equal(map[string][]string{"removed": {"a.test-200"}}, j.quietly().changes)

	j.options.MaxUnknown = trawl.Zero
	s.faults[pagePath("tea", 10)] = walls["bot check"]
	j.refused("19 of the 199")
}

func TestASuspectPageThatRecoversIsNoFailure(t *testing.T) {
	for _, name := range []string{"bot check", "nothing", "login"} {
		j, s := teaShop(t)
		asked := 0
		s.faults[pagePath("tea", 4)] = func(req *components.Request) *components.Response {
			asked++
			if asked == 1 {
				return walls[name](req)
			}
			return s.listing("tea", 4)
		}
		j.Empty(j.quietly().changes, name)
		s.mend()
		j.Empty(j.quietly().changes, name)
	}
}

func TestHonestChangeIsSilent(t *testing.T) {
	for name, c := range map[string]struct {
		change  func(*shop)
		removed int
	}{
		"a seventh sold":      {func(s *shop) { s.categories["tea"] = s.categories["tea"][20:] }, 20},
		"an empty category":   {func(s *shop) { s.categories["cups"] = nil }, 30},
		"it says so, bare":    {func(s *shop) { s.faults["/c/cups"] = says("<p>No products here yet") }, 30},
		"a category dropped":  {func(s *shop) { delete(s.categories, "cups") }, 30},
		"a last page missing": {func(s *shop) { s.faults[pagePath("tea", 6)] = status(http.StatusNotFound) }, 10},
		"all new": {func(s *shop) {
			s.made += 1000
			s.categories["tea"] = slices.Repeat([]product{{}}, 110)
			s.restock("tea")
		}, 110},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop("a.test", 20, map[string]int{"tea": 110, "cups": 30})
			j := newJob(t, t.TempDir(), s)
			j.quietly()
			c.change(s)
			j.Len(j.quietly().changes["removed"], c.removed)
			j.Empty(j.quietly().changes)
		})
	}
}

func (s *shop) restock(category string) {
	for i := range s.categories[category] {
		s.categories[category][i] = s.newProduct()
	}
}

func TestLimitsAndRules(t *testing.T) {
	j, s := teaShop(t)
	j.options.MaxPages = 6
	j.refused("was skipped (limit on pages)")
	j.options.Accept = true
	j.Empty(j.quietly().changes)
	j.Empty(j.requests, "accepting fetches nothing")

	j.options.Accept = false
	for range 40 {
		s.categories["tea"] = slices.Insert(s.categories["tea"], 0, s.newProduct())
	}
	j.Empty(j.quietly().changes["removed"], "they moved past a limit that the job has had")

	j.options.MaxPages = 0
	j.quietly()
	s.robots = "User-agent: *\nDisallow: /c/tea?page=7"
	j.refused("was skipped (robots.txt)")
}

func TestItemsThatMoveToANewForbiddenPageAreUnknown(t *testing.T) {
	for robots, unknown := range map[string]int{"": 1, "User-agent: *\nDisallow: /c/cups?page=2": 0} {
		s := newShop("a.test", 20, map[string]int{"tea": 40, "cups": 40})
		j := newJob(t, t.TempDir(), s)
		s.robots = robots
		j.quietly()
		s.categories["tea"] = slices.Insert(s.categories["tea"], 0, s.newProduct())
		s.robots = "User-agent: *\nDisallow: /c/cups?page=3\nDisallow: /c/tea?page=3\n" + robots
		n := j.run()
		j.Equal(unknown, n.Unknown, "unless robots.txt has always cut the site's listings")
		j.Empty(n.changes["removed"])
	}
}

func TestSeeds(t *testing.T) {
	a, b := newShop("a.test", 20, map[string]int{"tea": 20}), newShop("b.test", 20, map[string]int{"tea": 200})
	j := newJob(t, t.TempDir(), a, b)
	j.quietly()
	j.start(a)
	j.Empty(j.quietly().changes, "a seed that was taken away is no loss, and removes nothing")

	j.start(b)
	j.quietly()
	j.start(b, a)
	b.faults[pagePath("tea", 2)] = status(http.StatusForbidden)
	j.refused("180 of the 200")
}

func TestEmptySitemaps(t *testing.T) {
	fill := func(s *shop, maps int) {
		for i := range 10 {
			list := ""
			for _, p := range s.categories["tea"][20*i : 20*i+20] {
				if i < maps {
					list += "<url><loc>" + s.url("/p/"+p.ID) + "</loc></url>"
				}
			}
			s.robots += fmt.Sprintf("Sitemap: %s\n", s.url(fmt.Sprint("/map", i, ".xml")))
			s.faults[fmt.Sprint("/map", i, ".xml")] = says("<urlset>" + list + "</urlset>")
		}
	}
	j, s := teaShop(t, func(j *job, s *shop) {
		j.seeds = seeds.Sitemaps(j.seeds, nil)
		fill(s, 9)
	})
	s.faults["/map0.xml"] = says("<urlset><url><loc>" + s.url("/p/a.test-1") + "</loc></url></urlset>")
	j.Len(j.quietly().changes["removed"], 19, "a sitemap that was always empty hides nothing")
	fill(s, 5)
	j.refused("80 of the 161")
}

func TestEveryPageBecomesOneCaptcha(t *testing.T) {
	type page struct {
		Title string `css:"title"`
	}
	for _, name := range []string{"bot check", "check in another tongue"} {
		j, s := teaShop(t, byProductPage, func(j *job, _ *shop) {
			titles := parser.Struct[page](nil)
			j.parser = components.ParseFunc(func(ctx context.Context, resp *components.Response) (components.Parsed[product], error) {
				parsed, err := titles.Parse(ctx, resp)
				return components.Parsed[product]{Items: []product{{ID: resp.URL, Name: parsed.Items[0].Title}}}, err
			})
		})
		for _, p := range s.products() {
			s.faults["/p/"+p.ID] = walls[name]
		}
		j.Zero(j.refused("200 of the 200").Items, name)

		for _, p := range s.products() {
			s.faults["/p/"+p.ID] = func(*components.Request) *components.Response {
				return s.framed("Hetki", strings.Repeat("Odota. ", 90))
			}
		}
		j.refused("field name of a.test had many values and now has the same one in all 200 items")
	}
}

func tenShops(t *testing.T, output string) *job {
	var shops []*shop
	for i := range 10 {
		shops = append(shops, newShop(fmt.Sprint("s", i, ".test"), 25, map[string]int{"tea": 50}))
	}
	j := newJob(t, t.TempDir(), shops...)
	j.output = output
	j.quietly()
	return j
}

func TestEachSiteIsJudgedByItself(t *testing.T) {
	for name, damage := range map[string]func(*shop){
		"redesigned":     func(s *shop) { s.itemClass = "card" },
		"lost its price": func(s *shop) { s.unpriced = true },
		"half blocked":   func(s *shop) { s.faults[pagePath("tea", 2)] = status(http.StatusForbidden) },
	} {
		t.Run(name, func(t *testing.T) {
			j := tenShops(t, "{site}.json")
			before := j.read("s3.test.json")
			damage(j.shops[3])
			for i := range 2 {
				j.shops[5].categories["tea"][0].Price++
				n := j.run()
				j.Error(n.err, i)
				j.Equal([]string{"s3.test"}, n.KeptSites)
				j.Equal(map[string][]string{"changed": {"s5.test-1"}}, n.changes)
				j.Equal(before, j.read("s3.test.json"))
				j.ElementsMatch(j.shops[5].products(), j.read("s5.test.json"))
			}
			j.shops[3].mend()
			j.Empty(j.quietly().changes)
		})
	}
	j := tenShops(t, "out.json")
	j.shops[3].unpriced = true
	j.refused("field price of s3.test was 0 in 0 of 50 items and is now in 50 of 50")
}

func TestSomeOfManySitesAreDownEachNight(t *testing.T) {
	var shops []*shop
	for i := range 100 {
		shops = append(shops, newShop(fmt.Sprint("s", i, ".test"), 5, map[string]int{"tea": 2}))
	}
	j := newJob(t, t.TempDir(), shops...)
	j.quietly()
	for night := range 4 {
		for i, s := range shops {
			s.mend()
			if i/5 == night {
				s.faults["/"] = status(http.StatusForbidden)
			}
		}
		n := j.run()
		j.ErrorIs(n.err, trawl.ErrPagesFailed)
		j.NotErrorIs(n.err, trawl.ErrCheckFailed)
		j.Empty(n.changes)
		j.Len(j.read("out.json"), 190)
	}
}

func TestSlowDecayIsCaught(t *testing.T) {
	j, s := teaShop(t)
	s.categories["tea"] = s.categories["tea"][:120]
	j.quietly()
	s.categories["tea"] = s.categories["tea"][:72]
	j.refused("the items fell from 200 to 72")

	j, s = teaShop(t)
	for night := range 5 {
		for i := range 10 {
			s.categories["tea"][10*night+i].Name = ""
		}
		if night < 4 {
			j.quietly()
		}
	}
	j.refused("field name was filled in 200 of 200 items and is now in 150 of 200")
}

func TestAPriceThatFallsToZero(t *testing.T) {
	j, s := teaShop(t)
	s.unpriced = true
	j.refused("field price was 0 in 0 of 200 items and is now in 200 of 200")

	j = newJob(t, t.TempDir(), s)
	j.options.Require = []string{"price"}
	j.ErrorContains(j.run().err, "field price is required, but is 0 in 200 of 200 items")
	s.mend()
	j.quietly()
	s.categories["tea"][7].Price = 0
	j.refused("field price is required, but is 0 in 1 of 200 items")
}

func TestAFirstRunIsJudgedByItsOwnPages(t *testing.T) {
	faults := map[string]answer{"404": status(http.StatusNotFound)}
	for name, wall := range walls {
		faults[name] = wall
	}
	for name, fault := range faults {
		s := newShop("a.test", 20, map[string]int{"tea": 200})
		j := newJob(t, t.TempDir(), s)
		s.faults[pagePath("tea", 4)] = fault
		j.ErrorIs(j.run().err, trawl.ErrPagesFailed, name)
	}

	s := newShop("a.test", 20, map[string]int{"tea": 20})
	j := newJob(t, t.TempDir(), s)
	s.itemClass = "card"
	j.ErrorContains(j.run().err, "at least one item is required")
	j.options.MinItems = trawl.None
	j.NoError(j.run().err)

	j.parser = components.ParseFunc(func(_ context.Context, resp *components.Response) (components.Parsed[product], error) {
		return components.Parsed[product]{Items: []product{{ID: resp.Title()}}}, nil
	})
	s.faults["/"] = walls["login"]
	n := j.run()
	j.ErrorContains(n.err, "https://a.test/: redirected to https://a.test/login: the page asks for a login")
	j.Zero(n.Items)
}

func TestAnAPI(t *testing.T) {
	type entry struct {
		ID string `path:"id"`
	}
	for second, fails := range map[string]bool{
		`{"error":"rate limit"}`: true, `{"ok":false}`: true, `{"items":[],"errors":["down"]}`: true,
		`{"items":[],"error":null}`: false, `{"total":0}`: false, `{"items":null}`: false,
	} {
		s := newShop("a.test", 1, nil)
		j := newJob(t, t.TempDir(), s)
		entries := parser.Struct[entry](&parser.Options{Each: "path:items"})
		j.parser = components.ParseFunc(func(ctx context.Context, resp *components.Response) (all components.Parsed[product], err error) {
			parsed, err := entries.Parse(ctx, resp)
			for _, e := range parsed.Items {
				all.Items = append(all.Items, product{ID: e.ID})
			}
			return all, err
		})
		s.faults["/api?page=1"], s.faults["/api?page=2"] = says(`{"items":[{"id":"a"},{"id":"b"}]}`), says(second)
		j.seeds = seeds.URLs(s.url("/api?page=1"), s.url("/api?page=2"))
		j.Equal(fails, j.run().Failed == 1, second)
	}
}

func TestAListingThatIsCutShortRemovesNothing(t *testing.T) {
	j, _ := teaShop(t)
	whole := j.parser
	j.parser = components.ParseFunc(func(ctx context.Context, resp *components.Response) (components.Parsed[product], error) {
		parsed, err := whole.Parse(ctx, resp)
		if strings.HasSuffix(resp.URL, "=9") {
			crawl.CutShort(ctx, "the cursor repeats")
			parsed.Follow = nil
		}
		return parsed, err
	})
	n := j.run()
	j.ErrorContains(n.err, "the cursor repeats")
	j.Equal([]int{1, 20}, []int{n.CutShort, n.Unknown})
	j.Empty(n.changes)
}

func TestALinkHeaderThatIsNotFollowedIsToldOf(t *testing.T) {
	s := newShop("a.test", 20, map[string]int{"tea": 20})
	j := newJob(t, t.TempDir(), s)
	s.faults["/c/tea"] = func(*components.Request) *components.Response {
		resp := s.listing("tea", 1)
		resp.Header.Set("Link", `</c/tea?page=2>; rel="next"`)
		return resp
	}
	j.ErrorContains(j.run().err, "Link header")
	j.seeds = seeds.URLs(s.url("/c/tea"), s.url("/c/tea?page=2"))
	j.Empty(j.quietly().Warnings)
}

func TestWhichOfTwoItemsIsKeptDoesNotDependOnTiming(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newShop("a.test", 20, map[string]int{"tea": 20})
		for _, p := range s.categories["tea"] {
			p.Name += " on sale"
			s.categories["sale"] = append(s.categories["sale"], p)
		}
		j := newJob(t, t.TempDir(), s)
		for i, slow := range []string{"tea", "sale", "tea"} {
			s.mend()
			s.faults["/c/"+slow] = func(*components.Request) *components.Response {
				time.Sleep(time.Second)
				return s.listing(slow, 1)
			}
			n := j.quietly()
			j.Equal(s.categories["tea"], j.read("out.json"))
			j.Equal(i == 0, len(n.changes) > 0)
		}
	})
}

func TestAResumedRunSaysHowOldItIs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		j, _ := teaShop(t)
		j.options.RetryFailed = true
		j.Empty(j.quietly().Warnings)
		time.Sleep(25 * time.Hour)
		j.Contains(j.quietly().Warnings[0], "200 of its items are from pages fetched up to 25 hours ago")
	})
}

func TestTheFileOfAPageThatIsGoneIsNamed(t *testing.T) {
	s := newShop("a.test", 20, map[string]int{"tea": 60})
	j := newJob(t, t.TempDir(), s)
	j.output, j.options.Key = "{path}.json", nil
	j.quietly()
	s.categories["tea"] = s.categories["tea"][:40]
	stale := filepath.Join(j.dir, "c", "tea@page=3.json")
	j.Equal([]string{"these files are from an earlier run, and what they hold is gone from the site: " + stale}, j.quietly().Warnings)
	_, err := os.Stat(stale)
	j.NoError(err)
}
