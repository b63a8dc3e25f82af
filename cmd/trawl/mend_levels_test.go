package main

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMendRepairsAParentWhoseChildrenAreGathered(t *testing.T) {
	url, file := serveShop(t), filepath.Join(t.TempDir(), "job.yaml")
	write(t, file, `urls: `+url+`/category/garden
each: article
fields:
  name: h3
children:
  page:
    link: h3 a
    gather: true
    fields: [url]
delay: 0
output: garden.jsonl
`)
	expect(t, exitComplete, "run", file)
	expect(t, exitComplete, "fetch", url+"/design/2")
	expect(t, exitComplete, "mend", file, "--write")
	assert.Contains(t, read(t, file), "each: .tile\n")
	assert.NotContains(t, read(t, file), "link: h3 a")
	expect(t, exitComplete, "run", file)
}
