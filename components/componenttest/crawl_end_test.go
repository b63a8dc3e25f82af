package componenttest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trawl/trawl/components/componenttest"
	"github.com/trawl/trawl/components/crawl"
)

func TestTheFakeCrawlShowsAnEarlyEnd(t *testing.T) {
	fake := componenttest.NewCrawl(nil)
	ctx := fake.Context(t.Context())
	assert.False(t, fake.Finished())
	crawl.CutShort(ctx, "the cursor repeats")
	crawl.Finish(ctx)
	assert.Equal(t, []string{"the cursor repeats"}, fake.CutShort())
	assert.True(t, fake.Finished())
}
