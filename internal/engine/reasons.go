package engine

import (
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/web/fault"
)

// The reasons that the report counts by, beside those of package fault.
const (
	reasonScope     = "out of scope"
	reasonDenied    = "denied"
	reasonRobots    = "robots.txt"
	reasonMedia     = "media"
	reasonTrap      = "trap"
	reasonNotWeb    = "not a web URL"
	reasonLongURL   = "URL length limit"
	reasonDepth     = "depth limit"
	reasonDirectory = "directory depth limit"
	reasonTime      = store.ReasonLimit + " on time"
	reasonBadSeed   = "bad seed"
)

// reasonOf names a page's failure in a few words.
func reasonOf(stage store.Stage, err error) string {
	if _, ok := errors.AsType[*fault.Panic](err); ok {
		return "panic"
	}
	if _, ok := errors.AsType[*crawl.Refusal](err); ok || stage == store.StageSend {
		return string(fault.Of(err))
	}
	return string(stage) + " error"
}

func statusReason(status int) string { return "HTTP " + strconv.Itoa(status) }

func statusError(status int) error {
	reason := statusReason(status)
	return &crawl.Refusal{Reason: reason, Err: errors.New(strings.TrimSpace(reason + " " + http.StatusText(status)))}
}
