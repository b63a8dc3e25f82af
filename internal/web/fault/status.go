package fault

import (
	"net/http"
	"strconv"
)

// StatusReason returns the reason that the report counts a status by.
func StatusReason(status int) string { return "HTTP " + strconv.Itoa(status) }

// IsDenial reports whether a status says that we may not have the page.
func IsDenial(status int) bool {
	return status == http.StatusUnauthorized || status == http.StatusForbidden
}
