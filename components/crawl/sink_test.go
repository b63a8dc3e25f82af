package crawl_test

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
)

func TestTeeSink(t *testing.T) {
	to := func(w io.Writer, err error) crawl.Sink {
		return func(*components.Response) (io.Writer, error) { return w, err }
	}
	var first, second strings.Builder
	assert.Nil(t, crawl.SinkFrom(crawl.TeeSink(t.Context(), to(&second, nil))), "a body that is not streamed stays in the response")

	ctx := crawl.WithSink(t.Context(), to(&first, nil))
	for _, also := range []io.Writer{&second, nil} {
		w, err := crawl.SinkFrom(crawl.TeeSink(ctx, to(also, nil)))(nil)
		require.NoError(t, err)
		_, err = io.WriteString(w, "tea")
		require.NoError(t, err)
	}
	assert.Equal(t, "teatea", first.String())
	assert.Equal(t, "tea", second.String())

	_, err := crawl.SinkFrom(crawl.TeeSink(ctx, to(nil, assert.AnError)))(nil)
	assert.ErrorIs(t, err, assert.AnError)
}
