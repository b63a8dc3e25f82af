package crawl

import (
	"errors"
	"time"
)

// A Refusal is an error that trying again would not change, such as a limit.
// Returned by a sender or a parser, it ends the request under its own reason.
type Refusal struct {
	Reason string // a few words that many pages share; the report counts by them
	Err    error
	// Skip makes the request a skip. A seed, or a page that an item depends on,
	// fails all the same.
	Skip bool
	// GiveUpFor, in a sender's error, has the host's requests fail at once for
	// that long.
	GiveUpFor time.Duration
}

func (r *Refusal) Error() string { return r.Err.Error() }

func (r *Refusal) Unwrap() error { return r.Err }

// Skip returns the error by which a sender or a parser skips its page.
func Skip(reason string) error {
	return &Refusal{Reason: reason, Err: errors.New("skipped: " + reason), Skip: true}
}

// Fail returns err as a failure that is not retried, and is counted by reason.
func Fail(reason string, err error) error { return &Refusal{Reason: reason, Err: err} }

// The reasons for which trawl skips a link. They are keys of Report.SkippedBy.
const (
	SkipSeen           = "seen"
	SkipScope          = "out of scope"
	SkipDenied         = "denied"
	SkipRobots         = "robots.txt"
	SkipMedia          = "media"
	SkipTrap           = "trap"
	SkipCopy           = "copy of another page"
	SkipNoIndex        = "noindex"
	SkipAction         = "link that acts"
	SkipNotWeb         = "not a web URL"
	SkipLongURL        = "URL length limit"
	SkipDepth          = "depth limit"
	SkipDirectoryDepth = "directory depth limit"
	SkipMaxPages       = "limit on pages"
	SkipMaxSitePages   = "limit on pages per site"
	SkipMaxTime        = "limit on time"
	SkipMaxItems       = "limit on items"
	SkipFinished       = "crawl finished"
	SkipKnown          = "got by an earlier run"
	SkipLogout         = "logout link"
	SkipLoginPage      = "login page"
)

// FailKillsJob is the reason of a page that was in flight at several deaths of
// its job, the last time alone.
const FailKillsJob = "kills the job"

// FailSuspect is the reason of a page that answered, but with something else
// than it should: a login, a challenge, an error, or nothing like its site.
const FailSuspect = "suspect page"

// SkipEmptySource is the reason by which seeds say that one of their sources,
// such as a sitemap, listed nothing. They yield a [components.SeedError] with
// its URL and the error of [Skip]. That is no failure, but pages that earlier
// runs had are then not taken for removed.
const SkipEmptySource = "empty list of seeds"
