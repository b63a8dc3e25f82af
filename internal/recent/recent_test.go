package recent_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trawl/trawl/internal/recent"
)

func TestOnlyWhatIsInUseIsKept(t *testing.T) {
	var m recent.Map[int, bool]
	m.Put(-1, true, 10)
	for i := range 100 {
		m.Put(i, true, 10)
		_, inUse := m.Get(-1, 10)
		assert.True(t, inUse)
	}
	_, unused := m.Get(0, 10)
	assert.False(t, unused)
}
