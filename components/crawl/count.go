package crawl

import "context"

// Count adds one to the report's count of what, such as "prices that were
// rounded". It counts with its page, so once even through a crash. A program
// should have only a few such counts.
func Count(ctx context.Context, what string) { engineOf(ctx).Count(what) }

// Count does nothing.
func (NoEngine) Count(string) {}
