package version_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trawl/trawl/internal/version"
)

func TestUserAgentNamesTheRelease(t *testing.T) {
	assert.Regexp(t, `^\d+\.\d+\.\d+`, version.String())
	assert.Equal(t, "trawl/"+version.String(), version.UserAgent())
}
