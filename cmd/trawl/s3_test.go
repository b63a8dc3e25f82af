package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trawl/trawl/internal/testkit/s3test"
)

func TestEveryFormatGoesToABucketWhenTheRunIsGood(t *testing.T) {
	server := s3test.Start(t)
	args := []string{"scrape", serveShop(t) + "/category/garden", "--each", "article", "-f", "name=h3", "--delay", "0"}
	names := []string{"a.csv", "a.jsonl.gz", "a.xml", "a.parquet"}
	args = append(args, "-o", "s3://bucket/x/a.xlsx", "-o", "s3://bucket/sites.zip")
	for _, name := range names {
		args = append(args, "-o", name, "-o", "s3://bucket/x/"+name)
	}

	bad := call(t, append(args, "--min-items", "1000")...)
	assert.NotEqual(t, exitComplete, bad.status)
	assert.Empty(t, server.Objects(t))

	assert.Contains(t, expect(t, exitComplete, args...).stderr, "s3://bucket/x/a.csv")
	objects := server.Objects(t)
	assert.Len(t, objects, len(names)+2)
	for _, name := range names {
		assert.Equal(t, read(t, name), objects["x/"+name], name)
	}
}

func TestBadBucketTargetsAreRefused(t *testing.T) {
	s3test.Start(t)
	url := serveShop(t)
	for target, want := range map[string]string{
		"s3://bucket":            "not an object's URL",
		"s3://bucket/a":          "cannot tell the format",
		"s3://bucket/a.db":       "a database cannot",
		"s3://bucket/{nope}.csv": `no field "nope"`,
	} {
		assert.Contains(t, expect(t, exitUsage, "scrape", url, "-o", target).stderr, want)
	}
}
