package weburl

import (
	"slices"
	"strings"

	"github.com/trawl/trawl/internal/lazy"
)

// sessionParams are the names under which web frameworks put a session's id in links.
var sessionParams = []string{
	"phpsessid", "jsessionid", "sessionid", "session_id", "sessid", "aspsessionid", "cfid", "cftoken",
	"oscsid", "zenid", "dokuwiki", "sap-wd-secure-id",
}

// IsSessionParam reports whether a parameter is known to hold a session's id.
func IsSessionParam(name string) bool { return named(name, sessionParams) }

// aspSession is the first segment of a path that holds ASP.NET's session, such as /(S(abc))/.
var aspSession = lazy.Regexp(`/\((?:[AFSX]\([\w-]*\))+\)/`)

// CanonicalWithoutSession is [URL.Canonical], less any session's id that is known as one.
func (u URL) CanonicalWithoutSession(ignoreParams []string) string {
	if !strings.ContainsAny(u.RequestURI(), "=(") {
		return u.Canonical(ignoreParams)
	}
	key := u.Canonical(slices.Concat(ignoreParams, sessionParams))
	if strings.Contains(key, "/(") {
		key = aspSession().ReplaceAllString(key, "/")
	}
	return key
}

// IsActionParam reports whether a parameter is one by which applications name what to do.
func IsActionParam(name string) bool {
	return slices.Contains([]string{"do", "action", "veaction", "act", "op", "cmd", "task", "mode"}, strings.ToLower(name))
}

var (
	// plainActions change something wherever they stand as a word of their own.
	plainActions = []string{
		"edit", "delete", "destroy", "remove", "unwatch", "unsubscribe", "addtocart", "addtobasket", "addtowishlist", "removeitem",
	}
	// namedActions do so as the value of a parameter such as action. Elsewhere they may be a page's subject.
	namedActions = []string{
		"add", "del", "trash", "watch", "subscribe", "protect", "unprotect", "purge", "revert", "rollback", "undelete", "restore",
		"move", "lock", "block", "save", "submit", "approve", "reject", "vote", "like", "follow", "unfollow", "cancel", "clear",
		"reset", "buy", "buynow", "addproduct", "markpatrolled", "revisiondelete", "draftdel", "editsource",
	}
)

// Acts reports whether asking for u would plainly change something for a user
// who is logged in: edit, delete, watch or add to a cart.
func (u URL) Acts() bool {
	squeeze := strings.NewReplacer("-", "", "_", "")
	segments := strings.Split(strings.Trim(squeeze.Replace(u.Path()), "/"), "/")
	for i, segment := range segments {
		segment, _, _ = strings.Cut(segment, ".")
		// In a wiki, /Edit with its capital is an article.
		isCart := i > 0 && (strings.HasSuffix(segments[i-1], "cart") || segments[i-1] == "basket")
		if slices.Contains(plainActions, segment) || isCart && slices.Contains(namedActions, segment) {
			return true
		}
	}
	for pair := range strings.SplitSeq(squeeze.Replace(strings.ToLower(u.Query())), "&") {
		name, value, _ := strings.Cut(pair, "=")
		if slices.Contains(plainActions, name) ||
			IsActionParam(name) && (slices.Contains(plainActions, value) || slices.Contains(namedActions, value)) {
			return true
		}
	}
	return false
}
