package fault

import (
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/trawl/trawl/components/crawl"
)

// StatusReason returns the reason that the report counts a status by.
func StatusReason(status int) string { return "HTTP " + strconv.Itoa(status) }

// IsDenial reports whether a status says that we may not have the page.
func IsDenial(status int) bool {
	return status == http.StatusUnauthorized || status == http.StatusForbidden
}

// StatusError returns the failure of a request that was answered with this status.
func StatusError(status int) error {
	reason := StatusReason(status)
	return crawl.Fail(reason, errors.New(strings.TrimSpace(reason+" "+http.StatusText(status))))
}
