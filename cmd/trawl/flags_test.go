package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trawl/trawl/factory/job"
)

func TestTheBrowsersFlagsGoWithAnyUseOfIt(t *testing.T) {
	steps := []job.Step{{Click: "a"}}
	given := func(key, text string) jobFlags { return jobFlags{key: {texts: []string{text}}} }
	for name, j := range map[string]job.Job{
		"screenshots": {Fetching: job.Fetching{Rendering: job.Rendering{Screenshots: "shots"}}},
		"steps":       {Fetching: job.Fetching{Rendering: job.Rendering{Steps: steps}}},
		"a field":     {Reading: job.Reading{Fields: []job.Field{{Name: "screenshot"}}}},
	} {
		assert.NoError(t, given("tabs", "2").apply(&j), name)
		assert.NoError(t, given("browser", "chrome").apply(&j), name)
	}

	login := &job.Job{Fetching: job.Fetching{Login: &job.Login{Steps: steps}}}
	assert.NoError(t, given("browser", "chrome").apply(login))
	assert.ErrorContains(t, given("tabs", "2").apply(login), "--tabs needs --render")
	assert.ErrorContains(t, given("browser", "chrome").apply(&job.Job{}), "--browser needs --render")
}
