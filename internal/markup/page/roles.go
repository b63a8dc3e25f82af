package page

// A role is what an element's name says about where it may lie, and what ends it.
type role uint32

const (
	empty      role = 1 << iota // it has no end tag
	raw                         // it holds only text
	endsP                       // its start ends a paragraph
	block                       // its end tag ends the elements left open in it
	firm                        // but not one of these
	formatting                  // the parser reopens it, if it is ended out of turn
	structure                   // text does not belong directly in it
	metadata                    // it may lie in the head
	wrapper                     // nothing within it depends on its being there,
	shield                      // but for this: a list's item in it does not end one around it
	phrase                      // like a span, it ends any SVG that it is in
	particular                  // start has a rule for its name
	root
	heading
	noscript
	paragraph
	anchor
	button
	form
	item
	term
	svg
	choice
	boundary // what is open outside it counts for nothing inside
	table
	section
	columns
	row
	cell
)

func roleOf(name string) role {
	switch name {
	case "div":
		return endsP | block | wrapper
	case "p":
		return endsP | block | wrapper | paragraph
	case "span":
		return phrase | wrapper
	case "sub", "sup", "var", "ruby":
		return phrase
	case "a":
		return formatting | firm | anchor
	case "b", "big", "code", "em", "font", "i", "s", "small", "strike", "strong", "tt", "u":
		return formatting | firm
	case "article", "aside", "blockquote", "center", "details", "dl", "fieldset", "figcaption", "figure",
		"footer", "header", "hgroup", "main", "nav", "section", "summary":
		return endsP | block | wrapper | shield
	case "pre":
		return endsP | block
	case "ul", "ol":
		return endsP | block | firm | wrapper | shield
	case "h1", "h2", "h3", "h4", "h5", "h6":
		return endsP | block | firm | heading
	case "li":
		return endsP | block | wrapper | shield | item
	case "dd", "dt":
		return endsP | block | wrapper | shield | term
	case "form":
		return endsP | firm | form
	case "button":
		return block | firm | button
	case "area", "br", "embed", "img", "input", "param", "source", "track", "wbr":
		return empty
	case "hr":
		return empty | endsP
	case "base", "basefont", "bgsound", "link", "meta":
		return empty | metadata
	case "script", "style", "title", "noframes":
		return raw | metadata
	case "noscript":
		return raw | metadata | noscript
	case "iframe", "textarea", "noembed":
		return raw
	case "object":
		return block | firm | boundary
	case "template":
		return block | firm | boundary | metadata
	case "select":
		return block | firm | choice
	case "svg":
		return firm | svg
	case "table":
		return block | firm | boundary | structure | table | particular
	case "tbody", "thead", "tfoot":
		return block | firm | structure | section | particular
	case "colgroup":
		return block | firm | structure | columns | particular
	case "col":
		return empty | particular
	case "tr":
		return block | firm | structure | row | particular
	case "td", "th":
		return block | firm | boundary | cell | particular
	case "caption":
		return block | firm | boundary | particular
	case "html", "head":
		return firm | root | structure
	case "body":
		return firm | root
	case "address", "dialog", "search":
		return endsP | block | particular
	case "option", "optgroup", "rb", "rp", "rt", "rtc", "applet", "dir", "frame", "frameset", "image",
		"keygen", "listing", "marquee", "math", "menu", "nobr", "plaintext", "xmp":
		return particular
	}
	return 0
}

// A context says what is open at a place, as far as that bears on a start tag.
type context = role

const (
	inP, inAnchor, inButton, inForm = paragraph, anchor, button, form
	inItem, inTerm, inSVG, inSelect = item, term, svg, choice
	unsettled                       = root // the parser may yet move or add to what it has made
)

// context returns the context within an element that lies in outer.
func (r role) context(outer context) context {
	if r&(block|form) != 0 && r&(wrapper|shield) != wrapper {
		outer &^= inItem | inTerm
	}
	if r&(boundary|button) != 0 {
		outer &^= inP
	}
	if r&(formatting|boundary) != 0 {
		outer |= unsettled
	}
	return outer | r&(inP|inAnchor|inButton|inForm|inItem|inTerm|inSVG|inSelect)
}
