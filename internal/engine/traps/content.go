package traps

import (
	"bytes"
	"fmt"
	"hash/maphash"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/net/html"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/lazy"
	"github.com/trawl/trawl/internal/recent"
	"github.com/trawl/trawl/internal/record/row"
	"github.com/trawl/trawl/internal/web/weburl"
)

const (
	maxSeen     = 100_000   // texts, items and parts of addresses that are remembered
	maxExamined = 512 << 10 // a larger page is taken to bring something
)

// content is what a page brings, as hashes that are apart for each site.
type content struct {
	texts []uint64 // its runs of text, and the parts of the addresses that it names
	items []uint64
	// byItems says that the user asked for a list of items, so that only those count.
	byItems bool
	// certain says that it brings something, whatever was seen before.
	certain bool
}

// A novelty is the verdict on a page's content.
type novelty uint8

const (
	nothingNew novelty = iota
	sameItems          // it only repeats items
	somethingNew
)

// novelty judges content, and remembers it.
func (d *Detector) novelty(c content) novelty {
	newText, newItem := learn(&d.seen, c.texts...), learn(&d.seen, c.items...)
	switch {
	case c.certain || newItem || newText && !c.byItems:
		return somethingNew
	case c.byItems:
		return sameItems
	}
	return nothingNew
}

func learn(known *recent.Map[uint64, bool], hashes ...uint64) (anyNew bool) {
	for _, h := range hashes {
		if _, seen := known.Get(h, maxSeen); !seen {
			known.Put(h, true, maxSeen)
			anyNew = true
		}
	}
	return anyNew
}

var hashSeed = maphash.MakeSeed()

func hash(site, text string) uint64 { return maphash.Comparable(hashSeed, [2]string{site, text}) }

// unread returns the texts that no examined page has had in just this spelling,
// which spares a stale page nearly all of its work.
func (d *Detector) unread(site string, texts []string) []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.DeleteFunc(texts, func(text string) bool { return !learn(&d.spellings, hash(site, text)) })
}

// hashTexts returns the hashes of texts without their echo. It stops once the page
// is plainly new, as a long article is after its first lines.
func (d *Detector) hashTexts(site string, texts []string, echo echo) (hashes []uint64) {
	const plainlyNew = 32
	unseen := map[uint64]bool{}
	for _, text := range texts {
		h := hash(site, strings.Join(echo.strip(text), " "))
		hashes = append(hashes, h)
		if !d.hasSeen(h) {
			unseen[h] = true
		}
		if len(unseen) == plainlyNew {
			break
		}
	}
	return hashes
}

func (d *Detector) hasSeen(h uint64) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	_, seen := d.seen.Get(h, maxSeen)
	return seen
}

func (d *Detector) contentOf(p Page, links []*store.Task, followsAll bool) content {
	site, items := p.Result.Task.Site, p.Result.Items
	hasDetails := slices.ContainsFunc(links, func(link *store.Task) bool { return len(link.Request.Payload) > 0 })
	if hasDetails || len(p.Response.Body) > maxExamined {
		return content{certain: true}
	}
	c := content{byItems: !followsAll && len(items) > 1}
	// When every link is followed, one item a page is only that page again.
	if !followsAll || len(items) > 1 {
		for _, item := range items {
			c.items = append(c.items, hash(site, itemText(item, &p.Result.Task.Request)))
		}
	}
	echo := echoOf(p.URL, len(links) == 1)
	texts, pictures := readPage(p.Response)
	c.texts = d.hashTexts(site, d.unread(site, texts), echo)
	for _, word := range slices.Concat(addressWords(linkURLs(p.Result.Next), echo), addressWords(pictures, echo)) {
		c.texts = append(c.texts, hash(site, "/"+word))
	}
	return c
}

func linkURLs(links []*store.Task) (urls []string) {
	for _, link := range links {
		urls = append(urls, link.Request.URL)
	}
	return urls
}

// itemText spells an item, less what only says where and when it was fetched.
func itemText(item store.Item, req *components.Request) string {
	var text strings.Builder
	for _, f := range row.Of[any]()(item.Value) {
		at, isTime := f.Value.(time.Time)
		url, isText := f.Value.(string)
		isFetchTime := isTime && time.Since(at).Abs() < time.Minute
		isOwnAddress := isText && (url == req.URL || url == req.Referer)
		if !isFetchTime && !isOwnAddress && f.Name != "depth" {
			fmt.Fprintf(&text, "%s=%v\n", f.Name, f.Value)
		}
	}
	return text.String()
}

// readPage returns a page's runs of text and the addresses of its pictures.
// Data that is not HTML is cut at its quotes and line ends.
func readPage(resp *components.Response) (texts, pictures []string) {
	if !components.PageContent.Admits(resp.Header.Get("Content-Type")) {
		return strings.FieldsFunc(resp.Text(), func(r rune) bool { return r == '"' || r == '\n' }), nil
	}
	tokens := html.NewTokenizer(strings.NewReader(resp.Text()))
	for inCode := false; ; {
		switch tokens.Next() {
		case html.ErrorToken:
			return texts, pictures
		case html.TextToken:
			if text := bytes.TrimSpace(tokens.Text()); len(text) > 0 && !inCode {
				texts = append(texts, string(text))
			}
		case html.StartTagToken, html.SelfClosingTagToken:
			name, more := tokens.TagName()
			inCode = string(name) == "script" || string(name) == "style"
			for more = more && string(name) == "img"; more; {
				var key, value []byte
				if key, value, more = tokens.TagAttr(); bytes.HasSuffix(key, []byte("src")) {
					pictures = append(pictures, string(value))
				}
			}
		default:
			inCode = false
		}
	}
}

// addressWords returns the words by which addresses name their pages: those of
// the paths, and of parameters called id. A word that all of several have is
// left out, as it may be a session's.
func addressWords(urls []string, echo echo) (found []string) {
	counts := map[string]int{}
	for _, url := range urls {
		path, _, _ := strings.Cut(url, "?")
		for name, value := range params(url) {
			if isID(name) {
				path += "/" + value
			}
		}
		path, _, _ = strings.Cut(path, ";")
		for _, word := range slices.Compact(slices.Sorted(slices.Values(echo.strip(path)))) {
			counts[word]++
		}
	}
	for word, n := range counts {
		if n < len(urls) || n == 1 {
			found = append(found, word)
		}
	}
	return found
}

func isID(param string) bool {
	return param == "id" || strings.HasSuffix(param, "_id") && !weburl.IsSessionParam(param)
}

// An echo is the words and numbers of a page's own address. Every page of an
// endless space differs in those, so they are nothing new.
type echo struct {
	words   map[string]bool
	numbers []int64
}

// echoOf returns u's echo. The numbers of its path and its id name a page of
// their own, unless the page is one of a chain, which leads only to the next.
func echoOf(u weburl.URL, chain bool) echo {
	e := echo{words: map[string]bool{}}
	add := func(text string, withNumbers bool) {
		for _, word := range words(unescape(text)) {
			if n, err := strconv.ParseInt(word, 10, 64); err != nil {
				e.words[word] = true
			} else if withNumbers {
				e.numbers = append(e.numbers, n)
			}
		}
	}
	add(u.Path(), chain)
	for pair := range strings.SplitSeq(u.Query(), "&") {
		name, _, _ := strings.Cut(pair, "=")
		add(pair, chain || !isID(name))
	}
	return e
}

const monthName = `(?:jan|f[eé][bv]|m[aä][ri]|may|a[bpv]r|jui?[nl]|a[ou][gû]|ago|se[pt]|o[ckt]t|nov|d[eéi][cz]|ene)\pL*\.?`

// dates finds dates, clock times and timings, which also differ on every page.
var dates = lazy.Regexp(`(?i)\b(?:\d\d? ?\.? ?)?` + monthName + `(?: \d\d?\pL*)?,? (?:de )?\d{4}\b` +
	`|\b\d{4}[-/.]\d\d?(?:[-/.]\d\d?)?(?:\b|T)|\b(?:\d\d?[-/.]){1,2}\d{4}\b|\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?|\b\d+\.\d{3,}`)

// mayHoldDate spares most texts the search for [dates], each of which has a year,
// minutes after a colon, or three decimals.
func mayHoldDate(text string) bool {
	digits := 0 // in a row, up to here
	for i := range len(text) + 1 {
		if i < len(text) && isDigit(rune(text[i])) {
			digits++
			continue
		}
		before := text[:i-digits]
		if digits == 4 || digits >= 2 && strings.HasSuffix(before, ":") || digits >= 3 && strings.HasSuffix(before, ".") {
			return true
		}
		digits = 0
	}
	return false
}

// strip returns the words of text, less dates and the echo. A number near one
// of the address is a pager's, or that of the page before or after.
func (e echo) strip(text string) []string {
	const near = 12
	if mayHoldDate(text) {
		text = dates().ReplaceAllString(text, " ")
	}
	return slices.DeleteFunc(words(text), func(word string) bool {
		if e.words[word] || !isDigit(rune(word[0])) {
			return e.words[word]
		}
		n, err := strconv.ParseInt(word, 10, 64)
		return err == nil && slices.ContainsFunc(e.numbers, func(own int64) bool { return max(n-own, own-n) <= near })
	})
}

// words cuts text into runs of letters and runs of digits, in lower case.
func words(text string) (all []string) {
	for run := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		for run != "" {
			digits := isDigit(rune(run[0]))
			end := strings.IndexFunc(run, func(r rune) bool { return isDigit(r) != digits })
			if end < 0 {
				end = len(run)
			}
			all, run = append(all, run[:end]), run[end:]
		}
	}
	return all
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }
