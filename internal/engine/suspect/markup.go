package suspect

import (
	"bytes"
	"hash/crc32"
	"iter"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A feature is a digest of a tag with a class, an id or an address, of a text,
// or of the path to a list in JSON. Stored runs hold these.
type feature uint16

func featureOf(part []byte) feature { return feature(crc32.ChecksumIEEE(part)) }

// A site's frame is at the start and the end of its pages.
const (
	edgeFeatures = 32
	edgeBytes    = 8 << 10
)

// An outline is what a body has, as far as judging it goes.
type outline struct {
	isJSON   bool
	features []feature // those at its edges that occur once
	texts    []text    // the first few that are short enough to be a message
	tags     int
	password bool   // it has a field for one
	problem  string // the error that a JSON document states
	noTotal  bool   // a JSON document states a count of 0
}

type text struct {
	feature feature
	words   string // in lower case
}

func isJSON(body []byte) bool {
	start := bytes.TrimLeft(body[:min(len(body), 64)], " \t\r\n\ufeff")
	return len(start) > 0 && (start[0] == '{' || start[0] == '[')
}

// outlineOf reads a whole body.
func outlineOf(body []byte) *outline {
	o := &outline{isJSON: isJSON(body)}
	if o.isJSON {
		o.addJSON(gjson.ParseBytes(body), "", 0)
		return o
	}
	o.addMarkup(body, true)
	o.keepEdges()
	return o
}

// frameOf returns a body's features, and reads no more of it than they need.
func frameOf(body []byte) []feature {
	if isJSON(body) {
		return outlineOf(body).features
	}
	o := &outline{}
	if len(body) > 2*edgeBytes {
		o.addMarkup(body[:edgeBytes], false)
		body = body[len(body)-edgeBytes:]
		body = body[max(bytes.IndexByte(body, '<'), 0):]
	}
	o.addMarkup(body, false)
	o.keepEdges()
	return o.features
}

// pieces yields each text of a body with the tag after it, which for the last
// may be nil. It only cuts at angle brackets, which costs a tenth of parsing.
func pieces(body []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(words, tag []byte) bool) {
		for len(body) > 0 {
			var words, tag []byte
			words, body, _ = bytes.Cut(body, []byte("<"))
			if len(body) > 0 {
				tag, body, _ = bytes.Cut(body, []byte(">"))
			}
			if !yield(bytes.TrimSpace(words), tag) {
				return
			}
			switch {
			case bytes.HasPrefix(tag, []byte("script")):
				_, body, _ = bytes.Cut(body, []byte("</script>"))
			case bytes.HasPrefix(tag, []byte("style")):
				_, body, _ = bytes.Cut(body, []byte("</style>"))
			}
		}
	}
}

// hasText reports whether markup has at least size bytes of text.
func hasText(body []byte, size int) bool {
	for words := range pieces(body) {
		size -= len(words)
		if size <= 0 {
			return true
		}
	}
	return false
}

func (o *outline) addMarkup(body []byte, withTexts bool) {
	for words, tag := range pieces(body) {
		o.addText(words, withTexts)
		if tag == nil {
			return
		}
		o.tags++
		if bytes.IndexByte(tag, '=') >= 0 && containsAny(tag, "class=", "id=", "href=", "src=", "xmlns", "version=") {
			o.features = append(o.features, featureOf(tag))
		}
		if bytes.HasPrefix(tag, []byte("input")) && bytes.Contains(tag, []byte("password")) {
			o.password = true
		}
	}
}

func (o *outline) addText(words []byte, keep bool) {
	const maxTexts, maxMessage = 300, 300
	if len(words) == 0 {
		return
	}
	line, _, _ := bytes.Cut(words, []byte("\n")) // of a table in plain text, its header
	f := featureOf(line)
	o.features = append(o.features, f)
	if keep && len(o.texts) < maxTexts && len(words) <= maxMessage && bytes.ContainsAny(words, " c") {
		o.texts = append(o.texts, text{f, strings.ToLower(string(words))})
	}
}

// keepEdges drops the features that repeat, as those of a list do, and those in the middle.
func (o *outline) keepEdges() {
	var once, twice [1 << 16 / 64]uint64
	for _, f := range o.features {
		twice[f/64] |= once[f/64] & (1 << (f % 64))
		once[f/64] |= 1 << (f % 64)
	}
	o.features = slices.DeleteFunc(o.features, func(f feature) bool { return twice[f/64]&(1<<(f%64)) != 0 })
	if n := len(o.features); n > 2*edgeFeatures {
		o.features = slices.Delete(o.features, edgeFeatures, n-edgeFeatures)
	}
}

// addJSON takes the paths to lists, and to nulls, which may stand for empty ones.
func (o *outline) addJSON(value gjson.Result, path string, depth int) {
	const maxDepth = 4
	switch {
	case len(o.features) == 2*edgeFeatures:
	case value.IsArray() || value.Type == gjson.Null && depth > 0:
		o.features = append(o.features, featureOf([]byte(path)))
	case value.IsObject() && depth < maxDepth:
		value.ForEach(func(key, member gjson.Result) bool {
			o.addMember(strings.ToLower(key.Str), member, depth)
			o.addJSON(member, path+"."+key.Str, depth+1)
			return true
		})
	}
}

func (o *outline) addMember(name string, value gjson.Result, depth int) {
	o.tags++
	isEmpty := slices.Contains([]string{"null", "false", "0", `""`, "[]", "{}"}, value.Raw)
	switch {
	case depth == 0 && (name == "error" || name == "errors") && !isEmpty:
		o.problem = value.Raw
	case value.Raw == "0" && containsAny([]byte(name), "total", "count"):
		o.noTotal = true
	}
	if value.Type == gjson.String {
		o.texts = append(o.texts, text{words: strings.ToLower(value.Str)})
	}
}

// headingOf returns a body's title, and if it is small its first h1, in lower case.
func headingOf(body []byte) string {
	const small = 4 << 10
	heading := textAfter(body[:min(len(body), small)], "<title")
	if len(body) <= small {
		return strings.ToLower(string(heading) + "\n" + string(textAfter(body, "<h1")))
	}
	return strings.ToLower(string(heading))
}

func textAfter(body []byte, tag string) []byte {
	_, rest, _ := bytes.Cut(body, []byte(tag))
	_, rest, _ = bytes.Cut(rest, []byte(">"))
	words, _, _ := bytes.Cut(rest, []byte("<"))
	return bytes.TrimSpace(words[:min(len(words), 200)])
}

func containsAny(b []byte, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return bytes.Contains(b, []byte(part)) })
}
