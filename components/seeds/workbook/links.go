package workbook

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/trawl/trawl/internal/lazy"
	"github.com/trawl/trawl/internal/web/weburl"
)

var linkFormula = lazy.Regexp(`(?i)^=?HYPERLINK\(\s*"([^"]*)"\s*[,;)]`)

// linksOf returns the web addresses that a sheet's cells link to, by the cells'
// names. It reads the file itself, since excelize searches all of a sheet's
// links and rows for each cell that it is asked about.
func linksOf(file, sheetName string) (map[string]string, error) {
	book, err := zip.OpenReader(file)
	if err != nil {
		return nil, err
	}
	defer book.Close()
	part := sheetPart(book, sheetName)
	targets, links := relationships(book, part), map[string]string{}
	var cell string
	err = eachElement(book, part, func(d *xml.Decoder, e xml.StartElement) {
		var target string
		switch e.Name.Local {
		case "c":
			cell = attribute(e, "r")
		case "f":
			var formula string
			if d.DecodeElement(&formula, &e) == nil && linkFormula().MatchString(formula) {
				target = linkFormula().FindStringSubmatch(formula)[1]
			}
		case "hyperlink":
			cell, _, _ = strings.Cut(attribute(e, "ref"), ":")
			target = targets[attribute(e, "id")]
		}
		if _, err := weburl.Parse(target); err == nil {
			links[cell] = target
		}
	})
	return links, err
}

// sheetPart returns the name in the archive of a sheet's XML.
func sheetPart(book fs.FS, sheetName string) (part string) {
	const index = "xl/workbook.xml"
	targets := relationships(book, index)
	_ = eachElement(book, index, func(_ *xml.Decoder, e xml.StartElement) { // with no part, reading it fails
		if e.Name.Local == "sheet" && attribute(e, "name") == sheetName {
			part = targets[attribute(e, "id")]
		}
	})
	if absolute, ok := strings.CutPrefix(part, "/"); ok {
		return absolute
	}
	return path.Join("xl", part)
}

// relationships returns what a part refers to, by id.
func relationships(book fs.FS, part string) map[string]string {
	targets, name := map[string]string{}, path.Join(path.Dir(part), "_rels", path.Base(part)+".rels")
	_ = eachElement(book, name, func(_ *xml.Decoder, e xml.StartElement) { // a part that refers to nothing has no such file
		targets[attribute(e, "Id")] = attribute(e, "Target")
	})
	return targets
}

func eachElement(book fs.FS, part string, visit func(*xml.Decoder, xml.StartElement)) error {
	f, err := book.Open(part)
	if err != nil {
		return err
	}
	defer f.Close()
	for d := xml.NewDecoder(f); ; {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if e, ok := token.(xml.StartElement); ok {
			visit(d, e)
		}
	}
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
