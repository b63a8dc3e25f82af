package page

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/internal/memory"
)

func numbered(format string, n int) string {
	var all strings.Builder
	for i := range n {
		fmt.Fprintf(&all, format, i)
	}
	return all.String()
}

func TestTheParsersStateIsInView(t *testing.T) {
	m := startMeter(t.Context(), "")
	defer m.stop()
	root, err := m.parse("<b>x<i" + numbered(" a%d", maxAttrs+1))
	if err == nil {
		assert.Same(t, root, m.parser.doc)
	}
	assert.Equal(t, memory.NodeSize, m.parser.formattingSize())
	assert.True(t, m.parser.attrs.tooMany())
}

func TestATreeIsRefusedWhileItIsBuilt(t *testing.T) {
	reopened := "<p>" + numbered("<font size=%d>", 400) + strings.Repeat("<p>x", 250_000)
	for name, c := range map[string]struct {
		text string
		want error
	}{
		"reopened elements":   {reopened, memory.ErrTreeLimit},
		"reopened attributes": {"<noscript><p><b" + numbered(" a%d", 5000) + ">" + strings.Repeat("<p>x", 250_000), memory.ErrTreeLimit},
		"attributes":          {"<a" + numbered(" a%d", 2_000_000) + ">", errAttrLimit},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := parse(t.Context(), c.text)
		runtime.ReadMemStats(&after)
		require.ErrorIs(t, err, c.want, name)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(memory.MaxTree*5/4), name)
	}
}

func TestBuildingStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	budget := memory.NewBudget(1)
	require.True(t, budget.Open(nil).TryReserve(1))
	_, err := parse(memory.With(ctx, budget.Open(cancel)), strings.Repeat("<p>x", 1<<20))
	require.ErrorIs(t, err, context.Canceled, "while it waits for room")
	_, err = parse(ctx, "<p>x")
	require.ErrorIs(t, err, context.Canceled)
}

func TestATreeIsChargedToItsPage(t *testing.T) {
	account := memory.NewBudget(memory.DefaultBudget).Open(nil)
	root, err := parse(memory.With(t.Context(), account), strings.Repeat("<p>x", 1000)+"<noscript><p>y</noscript>")
	require.NoError(t, err)
	assert.InEpsilon(t, memory.TreeSize(root), account.Held(), 0.01)
}

func TestNoTreeIsBuiltBeforeThereIsRoomForIt(t *testing.T) {
	text, budget := strings.Repeat("<i>a</i>", 30_000), memory.NewBudget(1)
	require.True(t, budget.Open(nil).TryReserve(1))
	var before, waiting runtime.MemStats
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	account := budget.Open(func() {
		runtime.ReadMemStats(&waiting)
		cancel()
	})
	runtime.ReadMemStats(&before)
	_, err := parse(memory.With(ctx, account), text)
	require.ErrorIs(t, err, context.Canceled)
	assert.Less(t, waiting.TotalAlloc-before.TotalAlloc, uint64(len(text)))
}
