package page

import (
	"reflect"
	"strings"

	"golang.org/x/net/html"

	"github.com/trawl/trawl/internal/memory"
)

// A parserView reads the state of x/net/html's parser, which shows nothing of a
// tree until it is complete. Its fields are private, so they are found by name
// and type. Any that a later version lacks stays zero, and the tests then fail.
type parserView struct {
	doc        *html.Node
	formatting *[]*html.Node // the standard's list of active formatting elements
	attrs      attrsView
}

// viewOption returns the option that fills in view.
func viewOption(view *parserView) html.ParseOption {
	return asOption[html.ParseOption](func(parser reflect.Value) {
		if doc := parser.FieldByName("doc"); doc.IsValid() && doc.Type() == reflect.TypeFor[*html.Node]() {
			view.doc = (*html.Node)(doc.UnsafePointer())
		}
		if list := parser.FieldByName("afe"); list.IsValid() && list.Type().AssignableTo(reflect.TypeFor[[]*html.Node]()) {
			view.formatting = (*[]*html.Node)(list.Addr().UnsafePointer())
		}
		if z := parser.FieldByName("tokenizer"); z.IsValid() && z.Type() == reflect.TypeFor[*html.Tokenizer]() {
			view.attrs = attrsView{(*html.Tokenizer)(z.UnsafePointer())}
		}
	})
}

// asOption makes a function of a type whose parameter cannot be named here.
func asOption[Option ~func(*Parser), Parser any](see func(reflect.Value)) Option {
	return func(p *Parser) { see(reflect.ValueOf(p).Elem()) }
}

// formattingSize returns the bytes that reopening every formatting element would take.
func (v *parserView) formattingSize() (size int64) {
	if v.formatting == nil {
		return 0
	}
	for _, n := range *v.formatting {
		size += memory.NodeSize + memory.AttrSize*int64(len(n.Attr))
	}
	return size
}

// An attrsView sees the attributes of the tag that a tokenizer is reading.
type attrsView struct{ tokenizer *html.Tokenizer }

func (v attrsView) tooMany() bool {
	if v.tokenizer == nil {
		return false
	}
	attrs := reflect.ValueOf(v.tokenizer).Elem().FieldByName("attr")
	return attrs.Kind() == reflect.Slice && attrs.Len() > maxAttrs
}

// newTokenizer returns a tokenizer that stops at a tag with too many attributes.
func newTokenizer(text string) *html.Tokenizer {
	r := &attrLimiter{}
	r.text.Reset(text)
	r.attrs.tokenizer = html.NewTokenizer(r)
	return r.attrs.tokenizer
}

type attrLimiter struct {
	text  strings.Reader
	attrs attrsView
}

func (r *attrLimiter) Read(p []byte) (int, error) {
	if len(p) > maxAttrs && r.attrs.tooMany() { // the buffer grows with the tag
		return 0, errAttrLimit
	}
	return r.text.Read(p[:min(len(p), 4*maxAttrs)])
}
