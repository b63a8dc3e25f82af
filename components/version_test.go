package components_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trawl/trawl/components"
)

func TestVersionNamesTheRelease(t *testing.T) {
	assert.Regexp(t, `^\d+\.\d+\.\d+`, components.Version())
}
