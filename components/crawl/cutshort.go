package crawl

import "context"

// CutShort says that the listing which this page is part of goes on, but that
// the parser cannot follow it, and why. The page keeps its items. The run counts
// a failure, and takes nothing that may lie beyond the page for removed.
func CutShort(ctx context.Context, why string) { engineOf(ctx).CutShort(why) }

// CutShort does nothing.
func (NoEngine) CutShort(string) {}

// FailSuspect is the reason of a page that answered, but with something else
// than it should: a login, a challenge, an error, or nothing like its site.
const FailSuspect = "suspect page"

// SkipEmptySource is the reason by which seeds say that one of their sources,
// such as a sitemap, listed nothing. They yield a [components.SeedError] with
// its URL and the error of [Skip]. That is no failure, but pages that earlier
// runs had are then not taken for removed.
const SkipEmptySource = "empty list of seeds"
