package fault

import "strconv"

// StatusReason returns the reason that the report counts a status by.
func StatusReason(status int) string { return "HTTP " + strconv.Itoa(status) }
