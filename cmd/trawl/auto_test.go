package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachAutoGivesACleanSheetInBothDesigns(t *testing.T) {
	url := serveShop(t)
	for design, header := range map[string][]string{
		"1": {"title", "url", "price", "image", "availability"},
		"2": {"title", "url", "price", "image", "availability"},
	} {
		expect(t, exitComplete, "fetch", url+"/design/"+design)
		out := filepath.Join(t.TempDir(), "shop.csv")
		r := expect(t, exitComplete, "scrape", url+"/category/garden", "--each", "auto", "--follow", "auto", "--delay", "0", "-o", out)
		assert.Contains(t, r.stderr, "chose --each ")
		all := rows(t, out)
		require.Len(t, all, 15, design)
		assert.Equal(t, header, strings.Split(strings.Fields(read(t, out))[0], ","))
		assert.Equal(t, []string{"Clay Watering Can", url + "/product/clay-watering-can", "25.5"}, all[0][:3])
	}
}

func TestALearntJobRunsOnOtherPages(t *testing.T) {
	url, file := serveShop(t), filepath.Join(t.TempDir(), "job.yaml")
	learn := []string{"learn", url + "/product/sage-kettle", "-e", "name=Sage Kettle", "-e", "price:float=49", "-o", file}
	assert.Contains(t, expect(t, exitComplete, learn...).stderr, "price  49")
	r := expect(t, exitComplete, "run", file, url+"/product/clay-watering-can", "--no-state")
	assert.JSONEq(t, `{"name":"Clay Watering Can","price":25.5}`, r.stdout)

	assert.Contains(t, expect(t, exitUsage, learn...).stderr, "--force")
	assert.Contains(t, expect(t, exitImpossible, "learn", url, "-e", "name=Sage Ketle").stderr, `the nearest texts are "Sage Kettle"`)
}

func TestMendRepairsAJobAfterARedesign(t *testing.T) {
	url, dir := serveShop(t), t.TempDir()
	file, out := filepath.Join(dir, "job.yaml"), filepath.Join(dir, "garden.csv")
	before := strings.ReplaceAll(`# The garden's stock.
urls: `+url+`/category/garden
each: article   # a card
follow: 'li.next a'
detail: "h3 a"
fields:
  name: h3
  price:float: .price
  picture:url: img
  sku: {selector: .sku, required: true}
  stock:int: detail:.stock
  updated:date: time
delay: 0
output: garden.csv
`, "\n", "\r\n")
	write(t, file, before)
	assert.Contains(t, expect(t, exitImpossible, "mend", file).stderr, "no good run")
	expect(t, exitComplete, "run", file)
	want := read(t, out)
	assert.Contains(t, expect(t, exitComplete, "mend", file).stderr, "No selector is broken")

	expect(t, exitComplete, "fetch", url+"/design/2")
	assert.Contains(t, expect(t, exitCheck, "run", file).stderr, "trawl mend "+file)
	assert.Contains(t, expect(t, exitComplete, "mend", file).stdout, "+ .tile-amount")
	assert.Equal(t, before, read(t, file), "nothing is written unasked")

	expect(t, exitComplete, "mend", file, "--write")
	after := read(t, file)
	assert.Contains(t, after, "each: .tile   # a card\r\n")
	assert.Contains(t, after, "  picture:url: img\r\n")
	assert.Equal(t, strings.Count(before, "\r\n"), strings.Count(after, "\r\n"))
	expect(t, exitComplete, "run", file)
	assert.ElementsMatch(t, strings.Split(want, "\n"), strings.Split(read(t, out), "\n"), after)
}
