package checks_test

import (
	"flag"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/components/store/postgres"
	"github.com/trawl/trawl/components/store/sqlite"
	"github.com/trawl/trawl/internal/testkit/pgtest"
)

// TestManyNights changes and breaks shops at random, and keeps a copy of their
// stock by the lists of changes alone.
func TestManyNights(t *testing.T) {
	manyNights(t, 8, 12, func(dir string) trawl.Store { return sqlite.New(filepath.Join(dir, "job.trawl")) })
}

func TestManyNightsOnACluster(t *testing.T) {
	url := pgtest.Start(t).URL(t)
	manyNights(t, 1, 3, func(dir string) trawl.Store { return postgres.New(url, "shops"+filepath.Base(dir), nil) })
}

// manyNights tries some histories of some nights each, or with -rapid.checks, that many.
func manyNights(t *testing.T, histories, nights int, newStore func(dir string) trawl.Store) {
	if checks := flag.Lookup("rapid.checks"); checks.Value.String() == checks.DefValue {
		require.NoError(t, checks.Value.Set(strconv.Itoa(histories)))
		defer func() { require.NoError(t, checks.Value.Set(checks.DefValue)) }()
	}
	base := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		dir, err := os.MkdirTemp(base, "")
		require.NoError(t, err)
		var shops []*shop
		for _, host := range []string{"a.test", "b.test"}[:rapid.IntRange(1, 2).Draw(t, "shops")] {
			size := rapid.IntRange(20, 30)
			sizes := map[string]int{"tea": size.Draw(t, "tea"), "cups": size.Draw(t, "cups"), "pots": size.Draw(t, "pots"), "jars": 4}
			shops = append(shops, newShop(host, rapid.IntRange(2, 7).Draw(t, "per page"), sizes))
		}
		j := newJob(t, dir, shops...)
		j.options.Store = newStore(dir)
		details := rapid.Bool().Draw(t, "details")
		if details {
			j.parser = parser.Struct[product](&parser.Options{Each: ".product", Follow: "a.go", Detail: "a.more"})
		}
		mirror := map[string]bool{}
		for i := range nights {
			broken := false
			for _, s := range shops {
				s.mend()
				s.trade(t)
				if i > 0 && rapid.IntRange(0, 2).Draw(t, "trouble") == 0 {
					s.damage(t, details)
					broken = true
				}
			}
			checkNight(j, mirror, broken)
		}
	})
}

func checkNight(j *job, mirror map[string]bool, broken bool) {
	var stock []string
	for _, s := range j.shops {
		stock = append(stock, ids(s.products())...)
	}
	before, _ := os.ReadFile(j.dir + "/out.json")
	n := j.run()
	for _, id := range n.changes["added"] {
		j.False(mirror[id], "%s is added twice", id)
		mirror[id] = true
	}
	for _, id := range n.changes["removed"] {
		j.NotContains(stock, id, "it is falsely removed")
		delete(mirror, id)
	}
	if !broken {
		j.NoError(n.err, "an alarm on honest change")
	}
	if !n.Good {
		after, _ := os.ReadFile(j.dir + "/out.json")
		j.Error(n.err)
		j.Equal(before, after, "a bad run has replaced the output")
		return
	}
	written := ids(j.read("out.json"))
	if n.err == nil {
		j.Subset(written, slices.Collect(maps.Keys(mirror)), "a silent loss")
	}
	if !broken {
		j.ElementsMatch(stock, written)
		j.ElementsMatch(stock, slices.Collect(maps.Keys(mirror)))
	}
}

// trade changes the shop honestly, keeping about its size.
func (s *shop) trade(t *rapid.T) {
	for _, name := range []string{"cups", "pots", "tea"} {
		list := s.categories[name]
		for range rapid.IntRange(0, len(list)/7).Draw(t, "sold") {
			i := rapid.IntRange(0, len(list)-1).Draw(t, "which")
			list = slices.Delete(list, i, i+1)
		}
		for n := rapid.IntRange(0, 2).Draw(t, "new"); n > 0 || len(list) < 20; n-- {
			list = slices.Insert(list, rapid.IntRange(0, len(list)).Draw(t, "where"), s.newProduct())
		}
		if rapid.Bool().Draw(t, "prices move") {
			for i := range list {
				list[i].Price++
			}
		}
		s.categories[name] = list
	}
	s.categories["jars"] = nil // which says so, unless it is restocked
	for range rapid.IntRange(0, 3).Draw(t, "jars") {
		s.categories["jars"] = append(s.categories["jars"], s.newProduct())
	}
}

// damage withholds some of the shop's pages, or changes its markup.
func (s *shop) damage(t *rapid.T, details bool) {
	switch rapid.IntRange(0, 9).Draw(t, "damage") {
	case 0:
		s.itemClass = "card"
		return
	case 1:
		s.robots = "User-agent: *\nDisallow: " + rapid.SampledFrom(s.paths()).Draw(t, "disallowed")
		return
	}
	paths := append(s.paths(), "/")
	if details {
		for _, p := range s.categories["tea"][:10] {
			paths = append(paths, "/p/"+p.ID)
		}
	}
	faults := maps.Clone(walls)
	faults["403"], faults["500"] = status(http.StatusForbidden), status(http.StatusInternalServerError)
	for range rapid.IntRange(1, 3).Draw(t, "pages") {
		fault := rapid.SampledFrom(slices.Sorted(maps.Keys(faults))).Draw(t, "fault")
		s.faults[rapid.SampledFrom(paths).Draw(t, "path")] = faults[fault]
	}
}

func (s *shop) mend() {
	s.itemClass, s.robots, s.unpriced = "product", "", false
	clear(s.faults)
}
