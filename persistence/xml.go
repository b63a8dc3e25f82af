package persistence

import (
	"bufio"
	"context"
	"encoding/xml"

	"github.com/trawl/trawl/components"
)

// AsXML is the format of an <items> document with an <item> for each item and
// an element for each field that is not null. A field whose name is no plain
// XML name is <field name="…">. A nested value is JSON text, and characters
// that XML forbids become U+FFFD.
func AsXML() Format { return xmlFormat{} }

type xmlFormat struct{}

func (xmlFormat) Layout() Layout { return Layout{} }

func (xmlFormat) NewEncoder(_ context.Context, w *bufio.Writer, _ []Column) (Encoder, error) {
	_, err := w.WriteString(xml.Header + "<items>\n")
	return &xmlEncoder{w: w}, err
}

type xmlEncoder struct {
	w    *bufio.Writer
	text []byte
}

func (e *xmlEncoder) Encode(r components.Record) error {
	e.put("<item>")
	for _, f := range r {
		if f.Value == nil {
			continue
		}
		tag := f.Name
		if xmlName(tag) {
			e.put("<", tag, ">")
		} else {
			tag = "field"
			e.put(`<field name="`)
			_ = xml.EscapeText(e.w, []byte(f.Name))
			e.put(`">`)
		}
		e.text = AppendText(e.text[:0], f)
		_ = xml.EscapeText(e.w, e.text)
		e.put("</", tag, ">")
	}
	e.put("</item>\n")
	return nil
}

func (e *xmlEncoder) End() error {
	e.put("</items>\n")
	return nil
}

func (e *xmlEncoder) put(parts ...string) {
	for _, s := range parts {
		_, _ = e.w.WriteString(s)
	}
}

// xmlName reports whether every edition of XML takes s as an element's name.
func xmlName(s string) bool {
	for i, c := range []byte(s) {
		letter := c == '_' || c|0x20 >= 'a' && c|0x20 <= 'z'
		if !letter && (i == 0 || c != '-' && c != '.' && (c < '0' || c > '9')) {
			return false
		}
	}
	return s != ""
}
