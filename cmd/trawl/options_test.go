package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMessagesNameFlagsInPlaceOfOptions(t *testing.T) {
	for message, want := range map[string]string{
		"raise local.Options.MaxBody":                           "raise --max-body",
		"raise sender.Options.MaxBody":                          "raise --max-body",
		"set Options.Fresh, or Options.MaxPagesPerSite.":        "set --fresh, or --max-pages-per-site.",
		"(browser.Options.Timeout) (sender.Options.Timeout)":    "(--render-timeout) (--timeout)",
		"set Options.Decimal, or FileOptions.Column":            "set --decimal, or --column",
		"Job.Offline needs Job.Cache":                           "--offline needs --cache",
		"raise sender.Options.MaxHeader":                        "raise sender.Options.MaxHeader",
		`https://a.test/?Options.Key: "Options.Key" is no date`: `https://a.test/?Options.Key: "Options.Key" is no date`,
	} {
		assert.Equal(t, want, withFlags(message))
	}
}
