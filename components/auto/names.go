package auto

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/trawl/trawl/internal/lazy"
)

// A nameKind says how much a class or an id tells of its element.
type nameKind int

const (
	meaningful nameKind = iota // it says what the element is
	styling                    // it says how the element looks
	generated                  // a build tool made it up, or it numbers a record
	unusable                   // it says what state the element is in, or CSS would need escapes for it
)

var (
	namedStem     = lazy.Regexp(`^([A-Za-z][A-Za-z_-]{3,}?__?)([A-Za-z\d-]{5,8})$`)
	generatedName = lazy.Regexp(`^(css|sc|jsx|svelte|ng|emotion)-|[a-z][A-Z]{2,}[a-z]|[A-Z][a-z]?[A-Z][a-z]?[A-Z]|^[a-z]{1,2}[A-Z]|[a-z][A-Z]$|[b-df-hj-np-tv-xz]{7}|\d\d\d|\d[A-Za-z]+\d`)
	stylingName   = lazy.Regexp(`^(clearfix|flex|grid|block|inline|hidden|relative|absolute|container|wrapper|row|col|` +
		`left|right|center|bold|small|large|rounded|shadow|border|truncate|uppercase|underline|group|transition|transform|isolate|grow|shrink)$|` +
		`^(transition|ease|animate|aspect|cursor|pointer|whitespace|outline|shadow)-|^object-(cover|contain)|` +
		`^([mp][trblxyse]?|[whdu]|xs|sm|md|lg|xl|fw|fs|motion|container|col|text|bg|font|flex|items|justify|align|pull|float|has|no|hidden|rounded|border|max|min|gap|color|size|break|leading|tracking|overflow|space)-|--|\d|-(size|color)-`)
	stateName = lazy.Regexp(`(?i)(^|[_-])(active|selected|current|first|last|odd|even|alt|alternate|lazy\w*|loaded|(in|outof)stock)($|[_-])|^(is|category|tag|product_cat|product_tag)-|(odd|even)(row)?$`)
)

// canBeLabel reports whether a text is a few words with no figures in them.
func canBeLabel(text string) bool {
	length := utf8.RuneCountInString(text)
	return length >= 2 && length <= 30 && !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !strings.ContainsRune(" :()./-", r)
	})
}

// isPlainWord reports whether an attribute's value is a short name in ASCII letters.
func isPlainWord(value string) bool {
	isOther := func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !strings.ContainsRune(":._ -", r)
	}
	return len(value) >= 2 && len(value) <= 40 && unicode.IsLetter(rune(value[0])) && !strings.ContainsFunc(value, isOther)
}

// kindOfName classifies a class or an id. Its answers are kept in a document,
// which meets the same few names over and over.
func (d *document) kindOfName(name string) nameKind {
	kind, known := d.nameKinds[name]
	if !known {
		kind = classify(name)
		d.nameKinds[name] = kind
	}
	return kind
}

func classify(name string) nameKind {
	switch {
	case !isIdentifier(name) || stateName().MatchString(name):
		return unusable
	case generatedName().MatchString(name):
		return generated
	case len(name) < 2 || stylingName().MatchString(name):
		return styling
	}
	return meaningful
}

// isIdentifier reports whether CSS can spell a name with no escapes.
func isIdentifier(name string) bool {
	for i, c := range []byte(name) {
		letter := 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_'
		if !letter && (i == 0 || c != '-' && (c < '0' || c > '9')) {
			return false
		}
	}
	return name != "" && len(name) <= 100
}

// stemOf returns a class without the suffix that a build tool gave it, or "".
func stemOf(class string) string {
	if !strings.Contains(class, "_") {
		return ""
	}
	m := namedStem().FindStringSubmatch(class)
	if m == nil || !hasDigit(m[2]) && classify(m[2]) != generated {
		return ""
	}
	return m[1]
}

// mainClass returns the first class that says what e is, or "".
func (e *element) mainClass() string {
	for _, class := range e.classes {
		if e.doc.kindOfName(class) == meaningful {
			return class
		}
	}
	return ""
}

// testName returns the name by which a site's own tests find e, or "".
func (e *element) testName() string {
	for _, a := range e.node.Attr {
		if strings.HasPrefix(a.Key, "data-") && slices.Contains(namingAttrs, a.Key) && isPlainWord(a.Val) {
			return a.Val
		}
	}
	return ""
}

// partName returns what the markup calls a part of a record, if only by a made-up class, or "".
func (e *element) partName() string { return cmp.Or(e.mainClass(), e.testName(), e.generatedClass()) }

// partID returns the id of a part of the page, or "" if e has none or only numbers a record with it.
func (e *element) partID() string {
	if id := e.attr("id"); id != "" && e.links > 1 && e.doc.kindOfName(id) == meaningful {
		return id
	}
	return ""
}

// generatedClass returns the first class that a build tool made up for e and its like, or "".
func (e *element) generatedClass() string {
	for _, class := range e.classes {
		// One that ends in a long number is likelier to number a record.
		if e.doc.kindOfName(class) == generated && len(strings.TrimRight(class, "0123456789")) > len(class)-3 {
			return class
		}
	}
	return ""
}

// names returns the words with which the markup says what e is.
func (e *element) names() []string {
	all := words(e.attr("itemprop") + " " + e.attr("data-testid") + " " + e.attr("data-test") + " " + e.attr("data-hook") + " " + e.attr("id"))
	for _, class := range e.classes {
		if !strings.Contains(class, ":") && !strings.HasPrefix(class, "category-") && !strings.HasPrefix(class, "tag-") {
			all = append(all, words(class)...)
		}
	}
	return all
}

// words splits text at all but letters, and at each capital after a small letter.
func words(text string) (all []string) {
	start, previous := -1, ' '
	for i, r := range text + " " {
		letter := unicode.IsLetter(r) || unicode.IsMark(r)
		if start >= 0 && (!letter || unicode.IsUpper(r) && unicode.IsLower(previous)) {
			all = append(all, strings.ToLower(text[start:i]))
			start = -1
		}
		if start < 0 && letter {
			start = i
		}
		previous = r
	}
	return all
}

// fieldName makes a name of the last words of a class, a key or a label.
func fieldName(hint string) string {
	all := words(hint)
	all = all[max(len(all)-2, 0):]
	if len(all) == 2 && all[0] == "of" {
		all = all[1:] // as in "Number of reviews"
	}
	return cmp.Or(strings.Join(all, "_"), "value")
}

// plainName returns a header or a key without the signs that a field's name cannot have.
func plainName(header string) string {
	return strings.TrimSpace(strings.NewReplacer(": ", " ", ":", " ", "=", " ", "[", "(", "]", ")").Replace(header))
}

// isNamed reports whether a name in markup has a word of a field's name.
func isNamed(markup, field string) bool {
	return slices.ContainsFunc(words(field), func(word string) bool {
		if len(word) < 3 { // it would be within too many others
			return slices.Contains(words(markup), word)
		}
		return strings.Contains(strings.ToLower(markup), stem(word))
	})
}
