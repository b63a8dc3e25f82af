package components_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
)

func TestAPayloadSurvivesStorage(t *testing.T) {
	type book struct {
		Title string
		ID    int64
	}
	want := book{"Tea", 1<<62 + 1}
	var req components.Request
	require.NoError(t, req.SetPayload(want))
	stored, err := json.Marshal(req)
	require.NoError(t, err)
	var resp components.Response
	require.NoError(t, json.Unmarshal(stored, &resp.Request))

	got, err := components.Payload[book](&resp)
	require.NoError(t, err)
	assert.Equal(t, want, got)
	_, err = components.Payload[int](&resp)
	assert.ErrorContains(t, err, "read payload")
}

func TestAMissingOrUnstorablePayloadIsAnError(t *testing.T) {
	req := &components.Request{}
	require.ErrorContains(t, req.SetPayload(func() {}), "set payload")
	for _, resp := range []*components.Response{{}, {Request: req}} {
		_, err := components.Payload[string](resp)
		assert.ErrorContains(t, err, "no payload")
	}
}

func TestContentClassesNest(t *testing.T) {
	for contentType, narrowest := range map[string]components.Content{
		"": components.PageContent, "Text/HTML; charset=utf-8": components.PageContent, "application/xhtml+xml": components.PageContent,
		"application/ld+json": components.TextContent, "text/csv": components.TextContent,
		"image/svg+xml": components.AnyContent, "application/pdf": components.AnyContent,
	} {
		for _, class := range []components.Content{components.AnyContent, components.TextContent, components.PageContent} {
			assert.Equal(t, class <= narrowest, class.Admits(contentType), "%d admits %q", class, contentType)
		}
	}
}
