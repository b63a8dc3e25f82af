package selector

import "golang.org/x/net/html"

// A direction leads from an element along a line of others.
type direction uint8

const (
	earlier direction = iota + 1 // siblings
	later
	outward // ancestors
)

// from returns the next element in the direction, or nil.
func (dir direction) from(n *html.Node) *html.Node {
	for {
		switch dir {
		case earlier:
			n = n.PrevSibling
		case later:
			n = n.NextSibling
		default:
			n = n.Parent
		}
		if n == nil || n.Type == html.ElementNode {
			return n
		}
	}
}

// A lineSearch is a search along a line of elements. Its result from one element
// follows from that of the next, so with the results on a long line cached, a
// search from every element of the line takes linear time in all.
type lineSearch struct {
	step      *step // whose search it is
	direction direction
	name      string // if not empty, only such elements are counted
}

type lineKey struct {
	search lineSearch
	from   *html.Node
}

type lineResult struct {
	nearest *html.Node
	count   int
}

// A line of up to this many elements is quicker to search again than to cache.
const shortLine = 24

// recall returns a cached result. The cache may be nil.
func (d *documentCache) recall(key lineKey) (result lineResult, known bool) {
	if d != nil && d.lines != nil {
		result, known = d.lines[key]
	}
	return result, known
}

func (d *documentCache) remember(key lineKey, result lineResult) {
	if d.lines == nil {
		d.lines = map[lineKey]lineResult{}
	}
	d.lines[key] = result
}

// nearest returns the first element from start on that passes a test, or nil.
func (d *documentCache) nearest(search lineSearch, start *html.Node, passes test) *html.Node {
	var result lineResult
	var known bool
	end, length := start, 0
	for ; end != nil; end, length = search.direction.from(end), length+1 {
		if result, known = d.recall(lineKey{search, end}); known {
			break
		}
		if passes(end) {
			result.nearest = end
			break
		}
	}
	if d != nil && (known || length > shortLine) {
		for n := start; n != end; n = search.direction.from(n) {
			d.remember(lineKey{search, n}, result)
		}
	}
	return result.nearest
}

// count returns how many elements from start on match the search's step. If most
// is not zero, it may stop once it has passed that.
func (d *documentCache) count(search lineSearch, start *html.Node, most int) int {
	counts := func(n *html.Node) bool {
		return (search.name == "" || search.name == n.Data) && search.step.matches(d, n)
	}
	var rest lineResult
	var known bool
	end, length, total := start, 0, 0
	for ; end != nil; end, length = search.direction.from(end), length+1 {
		if most > 0 && total > most && length <= shortLine+1 {
			return total
		}
		if rest, known = d.recall(lineKey{search, end}); known {
			break
		}
		if counts(end) {
			total++
		}
	}
	total += rest.count
	if d != nil && (known || length > shortLine) {
		for n, left := start, total; n != end; n = search.direction.from(n) {
			d.remember(lineKey{search, n}, lineResult{count: left})
			if counts(n) {
				left--
			}
		}
	}
	return total
}
