package auto

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// cutLabel takes off a label that all of the values start with, and returns it.
func (c *column) cutLabel() string {
	first := cmp.Or(c.values...)
	label, _, found := strings.Cut(first, ": ")
	hasLabel := func(value string) bool { return value == "" || strings.HasPrefix(value, label+": ") }
	if !found || c.kind != textCell || c.line != nil || c.name != "" || !canBeLabel(label) || !every(c.values, hasLabel) {
		return ""
	}
	for i, value := range c.values {
		c.values[i] = strings.TrimPrefix(value, label+": ")
	}
	return label
}

// cutUnit takes off the words that follow a number in all of the values, as in
// "12 reviews", and returns them.
func (c *column) cutUnit() (unit string) {
	if c.kind != textCell || c.line != nil || c.name != "" || c.others != nil {
		return ""
	}
	numbers := make([]string, len(c.values))
	for i, value := range c.values {
		if value == "" {
			continue
		}
		m := numberWithUnit().FindStringSubmatch(value)
		if m == nil || strings.HasSuffix(m[2], " ago") {
			return ""
		}
		own := strings.ToLower(m[2])
		if unit != "" && strings.TrimSuffix(own, "s") != strings.TrimSuffix(unit, "s") {
			return ""
		}
		numbers[i], unit = m[1], max(unit, own) // the plural
	}
	c.values = numbers
	return unit
}

// ownName names a column by its label, by what its markup calls it, or by its values.
func (c *column) ownName(hint, typ string) string {
	e := typical(c.cells)
	if c.label() != "" {
		return fieldName(c.label())
	}
	for _, label := range []*element{e.prev, cmp.Or(e.children...)} {
		if c.line == nil && label != nil && isLabel(label) && label.size() < 30 && hasWords(label.text()) && c.allFollow(label) {
			return fieldName(label.text())
		}
	}
	isNumber := typ == "int" || typ == "float"
	if unit := cmp.Or(e.children...); isNumber && c.suffix == "::text" && len(e.children) == 1 && canBeLabel(unit.text()) {
		return fieldName(unit.text()) // as in 12 <small>replies</small>
	}
	if hint == e.tag && e.node.Namespace == "" {
		hint = ""
	}
	if c.line == nil {
		hint = cmp.Or(hint, e.mainClass())
	}
	telling := e.doc.tellingWords(hint)
	known, byValues := usualName(telling), c.nameByValues()
	if isNumber && slices.Contains([]string{"description", "badge", "author"}, known) {
		known, telling = "", telling[:len(telling)-1]
	}
	switch {
	case (typ == "date" || typ == "time") && !hasAny(telling, "updated", "created", "modified", "start", "end"):
		return "date"
	case c.mostly(isBracketedCount) && (known == "" || known == "rating"):
		return "count" // the (12) beside a rating is no rating
	case known != "" && (byValues == "" || known == "badge"):
		return known
	case byValues != "":
		return byValues
	case c.meanLength() > 60 && (c.others == nil || e.tag == "p") && hint != e.tag:
		return "description"
	case len(telling) > 0:
		return fieldName(strings.Join(telling, " "))
	case isNumber:
		return "number"
	}
	return "text"
}

// nameByValues returns the name for values of a form that tells what they are, or "".
func (c *column) nameByValues() string {
	if 3*count(c.values, looksLikePrice) > len(c.filled()) { // the others may say "Free"
		return "price"
	}
	for _, form := range valueForms() {
		if c.meanLength() < 60 && c.mostly(form.pattern.MatchString) {
			return form.name
		}
	}
	return ""
}

type valueForm struct {
	name    string
	pattern *regexp.Regexp
}

var valueForms = sync.OnceValue(func() []valueForm {
	return []valueForm{
		{"rating", regexp.MustCompile(`(?i)\d ?(out of|/) ?(5|10)(\.0)?( |$)|^\d\.\d stars`)},
		{"discount", regexp.MustCompile(`(?i)\d ?% (off|.*saving)|(-|save )\d+ ?%`)},
		{"availability", regexp.MustCompile(`(?i)\b(in|of) stock|sold out|^available`)},
		{"author", regexp.MustCompile(`^[Bb]y \p{Lu}`)},
		{"date", regexp.MustCompile(`(?i)^\w+ \w+ ago$`)},
		{"site", regexp.MustCompile(`^\(?(https?://)?([a-z\d-]+\.)+[a-z]{2,4}(/\S*)?\)?$`)},
	}
})

// usualName returns the common name of the field that a class's words end in, or "".
func usualName(class []string) string {
	if len(class) == 0 {
		return ""
	}
	if class[0] == "badge" || class[0] == "sku" {
		return class[0] // the rest says which kind
	}
	switch last := class[len(class)-1]; last {
	case "description", "desc", "excerpt", "snippet", "summary", "teaser", "abstract":
		return "description"
	case "brand", "vendor", "manufacturer":
		return "brand"
	case "author", "byline":
		return "author"
	case "availability", "stock", "inventory":
		return "availability"
	case "category", "cat":
		return "category"
	case "badge", "label", "flag":
		return "badge"
	case "authors", "color", "comments", "company", "date", "discount", "duration", "location", "model", "rating", "reviews", "sku", "subtitle", "tag", "tags":
		return last
	}
	return ""
}

// tellingWords returns the words of a class that say what a value is. A first word
// that many classes share is only the name of a theme or a component.
func (d *document) tellingWords(class string) []string {
	all := words(class)
	if len(all) > 1 && usualName(all[:1]) == "" && d.isCommonPrefix(all[0]) {
		all = all[1:]
	}
	all = slices.DeleteFunc(all, isEmptyWord)
	if last := len(all) - 1; last > 0 && (all[last] == "name" || all[last] == "title") {
		if usualName(all[:last]) != "" {
			return all[:last] // as in brand-name
		}
		return all[last:]
	}
	return all
}

func (d *document) isCommonPrefix(word string) bool {
	const many = 7
	classes := 0
	for name := range d.nameKinds {
		if len(name) > len(word) && strings.EqualFold(name[:len(word)], word) {
			classes++
		}
	}
	return classes >= many
}

// allFollow reports whether each of the cells comes after, or starts with, the same label.
func (c *column) allFollow(label *element) bool {
	return every(c.filled(), func(e *element) bool {
		return e.prev != nil && e.prev.squashed() == label.squashed() || strings.HasPrefix(e.squashed(), label.squashed())
	})
}

// isEmptyWord reports whether a word in a class tells nothing about a value.
func isEmptyWord(word string) bool {
	return len(word) < 3 || slices.Contains([]string{
		"product", "products", "item", "card", "tile", "result", "post", "entry", "list", "grid", "content", "inner", "wrapper", "container",
		"text", "value", "field", "link", "block", "box", "info", "body", "small", "caption", "typography", "root", "views", "icon", "large",
		"url", "row", "wrap", "holder", "html", "base", "normal", "medium", "smaller", "bold", "gray", "grey", "muted", "nowrap", "inline", "display",
		"primary", "secondary", "tertiary", "generic", "header", "footer", "article", "widget", "module", "mobile", "desktop", "undefined",
	}, word)
}
