package main

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHelpLeadsWithTheFlagsThatMostJobsNeed(t *testing.T) {
	flagLine := regexp.MustCompile(`(?m)^  (?:-\w,|   ) --([\w-]+)`)
	flagsIn := func(args ...string) (names []string) {
		for _, m := range flagLine.FindAllStringSubmatch(expect(t, exitComplete, args...).stdout, -1) {
			names = append(names, m[1])
		}
		return names
	}
	var common []string
	for _, flag := range commonFlags {
		common = append(common, flag.name)
	}
	assert.Equal(t, common, flagsIn("--help"))
	for _, command := range []string{"scrape", "crawl", "run"} {
		names := flagsIn(command, "--help")
		require.Greater(t, len(names), len(common))
		assert.Equal(t, common, names[:len(common)], command)
		assert.Contains(t, names, "cluster", command)
	}
	assert.Equal(t, "example", flagsIn("learn", "--help")[0])
	assert.Contains(t, flagsIn("check", "--help"), "update")
}
