package pipeline

import (
	"errors"
	"net/http"
	"strings"

	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/web/fault"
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

func statusError(status int) error {
	reason := fault.StatusReason(status)
	return crawl.Fail(reason, errors.New(strings.TrimSpace(reason+" "+http.StatusText(status))))
}
