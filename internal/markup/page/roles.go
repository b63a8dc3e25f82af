package page

// A role is what an element's name says about where it may lie, and what ends it.
type role uint32

const (
	empty       role = 1 << iota // it has no end tag
	raw                          // it holds only text
	endsP                        // its start ends a paragraph
	block                        // its end tag ends the elements left open in it
	needsEndTag                  // a block's end tag does not end it
	formatting                   // the parser reopens it after a misnested end tag
	noText                       // text does not belong directly in it
	metadata                     // it may lie in the head
	wrapper                      // its content parses the same without it, except as itemScope says
	itemScope                    // a list item in it does not end an item around it
	phrase                       // like a span, it ends any SVG that it is in
	namedRule                    // applyNamedRule handles its start tag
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
	selectList
	boundary // a start tag in it does not end a paragraph around it
	table
	section
	columns
	row
	cell
	template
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
		return formatting | needsEndTag | anchor
	case "b", "big", "code", "em", "font", "i", "s", "small", "strike", "strong", "tt", "u":
		return formatting | needsEndTag
	case "article", "aside", "blockquote", "center", "details", "dl", "fieldset", "figcaption", "figure",
		"footer", "header", "hgroup", "main", "nav", "section", "summary":
		return endsP | block | wrapper | itemScope
	case "pre":
		return endsP | block
	case "ul", "ol":
		return endsP | block | needsEndTag | wrapper | itemScope
	case "h1", "h2", "h3", "h4", "h5", "h6":
		return endsP | block | needsEndTag | heading
	case "li":
		return endsP | block | wrapper | itemScope | item
	case "dd", "dt":
		return endsP | block | wrapper | itemScope | term
	case "form":
		return endsP | needsEndTag | form
	case "button":
		return block | needsEndTag | button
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
		return block | needsEndTag | boundary
	case "template":
		return block | needsEndTag | boundary | metadata | template
	case "select":
		return block | needsEndTag | selectList
	case "svg":
		return needsEndTag | svg
	case "table":
		return block | needsEndTag | boundary | noText | table | namedRule
	case "tbody", "thead", "tfoot":
		return block | needsEndTag | noText | section | namedRule
	case "colgroup":
		return block | needsEndTag | noText | columns | namedRule
	case "col":
		return empty | namedRule
	case "tr":
		return block | needsEndTag | noText | row | namedRule
	case "td", "th":
		return block | needsEndTag | boundary | cell | namedRule
	case "caption":
		return block | needsEndTag | boundary | namedRule
	case "html", "head":
		return needsEndTag | root | noText
	case "body":
		return needsEndTag | root
	case "address", "dialog", "search":
		return endsP | block | namedRule
	case "option", "optgroup", "rb", "rp", "rt", "rtc", "applet", "dir", "frame", "frameset", "image",
		"keygen", "listing", "marquee", "math", "menu", "nobr", "plaintext", "xmp":
		return namedRule
	}
	return 0
}

// A nesting says which elements are open, as far as a start tag depends on that.
type nesting = role

const (
	inP, inAnchor, inButton, inForm = paragraph, anchor, button, form
	inItem, inTerm, inSVG, inSelect = item, term, svg, selectList
	inTemplate                      = template
	mayChange                       = root // the parser may yet move or add to what it has made
)

// nesting returns the nesting within an element that lies in outer.
func (r role) nesting(outer nesting) nesting {
	if r&(block|form) != 0 && r&(wrapper|itemScope) != wrapper {
		outer &^= inItem | inTerm
	}
	if r&(boundary|button) != 0 {
		outer &^= inP
	}
	if r&(formatting|boundary) != 0 {
		outer |= mayChange
	}
	return outer | r&(inP|inAnchor|inButton|inForm|inItem|inTerm|inSVG|inSelect|inTemplate)
}
