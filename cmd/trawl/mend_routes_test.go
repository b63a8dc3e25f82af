package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMendRepairsRoutesAndTheLinksToThem(t *testing.T) {
	url, dir := serveShop(t), t.TempDir()
	file, out := filepath.Join(dir, "job.yaml"), filepath.Join(dir, "study.csv")
	write(t, file, `urls: `+url+`/category/study
links:
  product: h3 a
routes:
  - label: product
    fields: {name: h1, "price:float": .price}
delay: 0
output: study.csv
`)
	expect(t, exitComplete, "run", file)
	want := read(t, out)
	expect(t, exitComplete, "fetch", url+"/design/2")
	assert.Contains(t, expect(t, exitComplete, "mend", file, "--write").stdout, "links to product")
	expect(t, exitComplete, "run", file)
	assert.ElementsMatch(t, strings.Split(want, "\n"), strings.Split(read(t, out), "\n"))
}
