package parser

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"io"
	"maps"
	"slices"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/selector"
	"github.com/trawl/trawl/internal/markup/readable"
)

// A history is what a page knows of the pages before it, so that pagination ends
// when a site goes round in circles. It travels in the request's Vars, and so
// survives a restart.
type history struct {
	Pages    int      `json:"n"`
	Contents []string `json:"contents,omitempty"` // digests of the pages' blocks
	Cursors  []string `json:"cursors,omitempty"`  // digests of the cursors that led to them
	Members  []string `json:"members,omitempty"`  // the places that the last cursor filled

	AfterMissing bool `json:"after_missing,omitempty"` // the page before answered 404
}

const (
	historyVar    = "trawl:pages"
	historyLength = 8
)

func historyOf(req *components.Request) (h history) {
	if text := req.Vars[historyVar]; text != "" {
		_ = json.Unmarshal([]byte(text), &h) // what is not a history starts a new one
	}
	return h
}

// attach gives the history to next, which follows from.
func (h history) attach(next, from *components.Request) {
	text, _ := json.Marshal(h) // only strings and a number
	next.Vars = map[string]string{}
	maps.Copy(next.Vars, from.Vars)
	next.Vars[historyVar] = string(text)
}

// varsWithoutHistory returns the Vars for a request that leaves from's sequence of
// pages, or nil if it may inherit them.
func varsWithoutHistory(from *components.Request) map[string]string {
	if from.Vars[historyVar] == "" {
		return nil
	}
	vars := maps.Clone(from.Vars)
	delete(vars, historyVar)
	return vars
}

// withDigest adds a digest to a list that keeps its first and its latest: past
// the end, sites tend to serve their first page or their last.
func withDigest(digests []string, digest string) []string {
	if len(digests) == historyLength {
		return slices.Concat(digests[:1], digests[2:], []string{digest})
	}
	return append(slices.Clip(digests), digest)
}

func digestOf(texts ...string) string {
	hash := sha256.New()
	for _, text := range texts {
		_, _ = io.WriteString(hash, text+"\x00") // a hash takes all
	}
	return base64.RawStdEncoding.EncodeToString(hash.Sum(nil)[:9])
}

// content returns a digest of what a page holds, or "" if it is empty. Of a
// page that is one block, values are the fields.
func (pg *page) content(blocks []match, values []any) string {
	if pg.model.each != nil {
		return contentOf(blocks)
	}
	var found []match
	for i, f := range pg.model.fields {
		if values[i] != nil && f.source.selector != nil {
			found = append(found, match{value: values[i]})
		}
	}
	return contentOf(found)
}

// contentOf returns a digest of a page's blocks, or "" if it has none. Of an
// element it takes the text and the links, since a token in a form may differ
// at every visit.
func contentOf(blocks []match) string {
	var texts []string
	for _, block := range blocks {
		element := block.node.Element()
		switch {
		case element == nil:
			texts = append(texts, block.text(typeJSON))
		case block.node.Text() == "":
			texts = append(texts, block.node.Source())
		default:
			texts = append(texts, block.node.Text(), readable.Attr(element, "href"))
			for n := range element.Descendants() {
				if href, ok := selector.HTML(n).Attr("href"); ok {
					texts = append(texts, href)
				}
			}
		}
	}
	if texts == nil {
		return ""
	}
	return digestOf(texts...)
}
