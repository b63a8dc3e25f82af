package auto

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/components/selector"
	"github.com/trawl/trawl/internal/lazy"
	"github.com/trawl/trawl/internal/markup/readable"
	"github.com/trawl/trawl/internal/record/convert"
)

// An Example is a field's value, as a page shows it. A list field may have
// several; those of any other field are from different items.
type Example struct {
	Name   string
	Type   string // as in [parser.Field]
	Values []string
}

// ParseExamples reads examples of the form NAME[:TYPE]=VALUE, and joins those
// of one name.
func ParseExamples(specs ...string) (examples []Example, err error) {
	for _, spec := range specs {
		left, value, _ := strings.Cut(spec, "=")
		if strings.TrimSpace(value) == "" {
			return nil, fmt.Errorf("example %q: write it as NAME=VALUE, with a value that the page shows", spec)
		}
		f, err := parser.ParseField(left + "=*")
		if err != nil || f.Selector != "*" {
			return nil, fmt.Errorf("example %q: it must start with a name, or NAME:TYPE with a type such as float or []text", spec)
		}
		i := slices.IndexFunc(examples, func(e Example) bool { return e.Name == f.Name })
		if i < 0 {
			i, examples = len(examples), append(examples, Example{Name: f.Name})
		}
		e := &examples[i]
		if e.Type != "" && f.Type != "" && e.Type != f.Type {
			return nil, fmt.Errorf("example %q: %s already has the type %s", spec, e.Name, e.Type)
		}
		e.Type, e.Values = cmp.Or(e.Type, f.Type), append(e.Values, value)
	}
	return examples, nil
}

func (e Example) isList() bool { return strings.HasPrefix(e.Type, "[]") }

// elementType returns the type of one of the field's values.
func (e Example) elementType() string { return strings.TrimPrefix(e.Type, "[]") }

// A MissingError says that an example's value is not on the page.
type MissingError struct {
	Name, Value string
	Nearest     []string // the page's texts that are most like it
}

func (e *MissingError) Error() string {
	text := fmt.Sprintf("example %s: %q is not on the page", e.Name, e.Value)
	if len(e.Nearest) == 0 {
		return text
	}
	var quoted []string
	for _, near := range e.Nearest {
		quoted = append(quoted, strconv.Quote(near))
	}
	return text + "; the nearest texts are " + strings.Join(quoted, ", ")
}

// nearest returns the few texts that are most like a value.
func nearest(value string, texts []string) []string {
	const most, leastLikeness = 3, 0.25
	want := letterPairs(squash(value))
	likeness := map[string]float64{}
	for _, text := range texts {
		if like := overlap(want, letterPairs(squash(text))); like >= leastLikeness {
			likeness[text] = like
		}
	}
	near := slices.SortedFunc(maps.Keys(likeness), func(a, b string) int { return cmp.Or(cmp.Compare(likeness[b], likeness[a]), cmp.Compare(a, b)) })
	return near[:min(len(near), most)]
}

// placesOf returns where the page has a value of an example. A number or a date
// is found however the page writes it.
func (d *document) placesOf(e Example, value string) ([]place, error) {
	places := slices.DeleteFunc(d.places(value), func(p place) bool { return p.partial && p.pattern(value) == "" })
	if whole := slices.DeleteFunc(slices.Clone(places), place.isPieceOfMeasure); len(whole) > 0 {
		places = whole
	}
	want := convertTo(e.elementType(), value, convert.Format{Decimal: '.'})
	if want != nil {
		places = append(d.typedPlaces(e.elementType(), want), places...)
	}
	// The own text of an element of several lines takes in any further line that another page has.
	isAmongLines := func(p place) bool {
		return p.ownText && slices.ContainsFunc(p.element.children, func(child *element) bool { return child.tag == "br" })
	}
	if !e.isList() && !slices.ContainsFunc(places, func(p place) bool { return p.cost() <= costTag && !isAmongLines(p) }) {
		lines := d.labelledLines(func(text string) bool {
			return squash(text) == squash(value) || want != nil && convertTo(e.Type, text, convert.Format{Lang: d.lang()}) == want
		})
		if lines != nil {
			places = slices.Concat(lines, slices.DeleteFunc(places, isAmongLines))
		}
	}
	for i := range places {
		places[i].field = e.Name
	}
	if len(places) > 0 {
		return places, nil
	}
	var texts []string
	for _, el := range d.elements {
		if el.ownSize > 0 && el.size() < 3*len(value)+40 {
			texts = append(texts, el.text())
		}
	}
	return nil, &MissingError{e.Name, value, nearest(value, texts)}
}

// isPieceOfMeasure reports whether a place is a number with its unit, and alone in a wrapper
// that may have further ones on another page, as in "1 hour 10 minutes".
func (p place) isPieceOfMeasure() bool {
	e := p.element
	if p.partial || p.suffix() != "" || e.parent.size() > e.size() || readable.IsBlock(e.node) || !measure().MatchString(e.squashed()) {
		return false
	}
	unit := measure().FindStringSubmatch(e.squashed())[1]
	isInNamedSpan := e.parent.partName() != "" && !readable.IsBlock(e.parent.node)
	return e.partName() == "" || isInNamedSpan || isNamed(e.attr("class"), unit)
}

var measure = lazy.Regexp(`^(?:[\d.,]+(\pL{1,7}))+$`)

// typedPlaces returns the elements that have a number or a time, the likeliest
// first. A box around one counts for less, since it has more on other pages,
// such as an old price.
func (d *document) typedPlaces(typ string, want any) (places []place) {
	const longest, longestUnit, costOfBox, costOfWords = 60, 8, 5, 20
	for _, e := range d.elements[1:] {
		if e.size() > longest || !hasDigit(e.squashed()) || len(places) == 2*maxPlaces {
			continue
		}
		decimal, ok := markFor(e, typ, want)
		if !ok {
			continue
		}
		for i, box := range places {
			if box.element.holds(e) {
				places[i].slack = costOfBox * min(e.depth-box.element.depth, 3)
				if box.element.size() > e.size()+longestUnit {
					places[i].slack += costOfWords
				}
			}
		}
		places = append(places, place{element: e, decimal: decimal})
	}
	slices.SortStableFunc(places, func(a, b place) int { return a.slack - b.slack })
	return places
}

// markFor reports whether an element has a typed value. If its number leaves
// doubt, as 1,450 does, it also returns the decimal mark that gives the value.
func markFor(e *element, typ string, want any) (decimal rune, ok bool) {
	text, lang := readable.NumberText(e.node), selector.HTML(e.node).Lang()
	if got := convertTo(typ, text, convert.Format{Lang: lang}); got != nil {
		return 0, got == want
	}
	for _, mark := range ".," {
		if convertTo(typ, text, convert.Format{Lang: lang, Decimal: mark}) == want {
			return mark, true
		}
	}
	return 0, false
}

// convertTo returns the number or the time in a text, or nil if it has none or
// the type is another.
func convertTo(typ, text string, format convert.Format) any {
	switch typ {
	case "int", "float":
		if n, err := convert.Float(text, format); err == nil {
			return n
		}
	case "date", "time":
		if t, err := convert.Time(text, format); err == nil {
			return t.UTC()
		}
	}
	return nil
}

// field returns the field that reads an example's value from a place.
func (e Example) field(p place, selector string) parser.Field {
	f := parser.Field{Name: e.Name, Type: e.Type, Selector: selector, Decimal: p.decimal}
	if p.line != nil {
		f.Selector = p.line.xpath
	}
	if p.partial {
		f.Pattern = p.pattern(e.Values[0])
	}
	if !p.partial && (p.attr == "href" || p.attr == "src") && f.Type == "" {
		f.Type = "url"
	}
	return f
}
