package sender

import (
	"errors"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/web/weburl"
)

var errActs = &crawl.Refusal{Reason: crawl.SkipAction, Skip: true, Err: errors.New("not sent, as it would change something for the user who is logged in")}

// isFollowedLink reports whether req was found by following every link. One
// that a selector or a parser has picked is sent whatever it does.
func isFollowedLink(req *components.Request) bool {
	return req.Depth > 0 && req.Expect == components.PageContent
}

// isLogout matches whole segments and parameters, so that an article at
// /help/how-to-log-out is still read.
func isLogout(u weburl.URL) bool {
	for part := range strings.FieldsFuncSeq(strings.ToLower(u.RequestURI()), func(r rune) bool { return strings.ContainsRune("/?&=;.", r) }) {
		part = strings.ReplaceAll(strings.ReplaceAll(part, "-", ""), "_", "")
		for _, prefix := range []string{"do", "user", "special:user", "customer"} {
			part = strings.TrimPrefix(part, prefix)
		}
		if part == "logout" || part == "logoff" || part == "signout" || part == "signoff" {
			return true
		}
	}
	return false
}
