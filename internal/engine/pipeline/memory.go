package pipeline

import (
	"context"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/memory"
)

// About what a task and an item take until they are committed, beside their texts.
const (
	taskCost = 600
	itemCost = 400
)

// reserveBody counts a page's body, as far as its sender has not, and has what
// is built of it counted too.
func reserveBody(ctx context.Context, resp *components.Response) error {
	resp.SetContext(ctx)
	account := memory.From(ctx)
	return account.Reserve(ctx, memory.BodyCost(int64(len(resp.Body)))-account.Held())
}

// reserve counts n tasks or items that are about to be made.
func reserve(ctx context.Context, n int, cost int64) {
	_ = memory.From(ctx).Reserve(ctx, int64(n)*cost) // once ctx has ended, the result is not kept
}

// releasePage gives back all the memory but the result's.
func (v *visit) releasePage(ctx context.Context) {
	if v.page != nil {
		v.page.SetContext(context.Background()) // it may live on in an item
	}
	size := taskCost*len(v.result.Next) + itemCost*len(v.result.Items)
	for _, task := range v.result.Next {
		size += len(task.Key) + len(task.Request.URL)
	}
	if len(v.result.Items) > 0 {
		size += 2 * v.result.Bytes // they may hold all its text, and that again encoded
	}
	memory.From(ctx).Shrink(int64(size))
}
