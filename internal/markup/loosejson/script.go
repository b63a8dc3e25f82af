package loosejson

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
	"github.com/tidwall/gjson"
)

// A Literal is an object or an array that is written out in a script.
type Literal struct {
	Name string // that it is assigned to, if any: the STATE of window.STATE
	JSON string
}

const maxDepth = 512

// Literals returns a script's outermost literals that are not empty, and those
// in the strings that it gives to JSON.parse. A value that only running the script
// would tell is null. With an error come the literals before it.
//
// It reads tokens, not a syntax tree, so that its time and memory are in
// proportion to the script whatever the code around the data.
func Literals(script string) (all []Literal, err error) {
	r := &reader{lexer: js.NewLexer(parse.NewInputString(script))}
	r.next()
	var name, lastName string
	for previous := js.EqToken; r.token != js.ErrorToken; {
		if r.startsLiteral(previous) {
			r.out = r.out[:0]
			if r.operand() && r.err == nil && len(r.out) > len("{}") {
				all = append(all, Literal{name, string(r.out)})
			}
			previous = js.CloseBraceToken
			continue
		}
		switch {
		case r.token == js.EqToken:
			name = lastName
		case r.token == js.StringToken:
			lastName = string(r.text[1 : len(r.text)-1])
		case js.IsIdentifierName(r.token):
			lastName = string(r.text)
		case r.token == js.SemicolonToken, r.token == js.CommaToken, r.token == js.OpenParenToken:
			name = ""
		}
		previous = r.token
		r.next()
	}
	if cause := r.lexer.Err(); r.err == nil && !errors.Is(cause, io.EOF) {
		return all, errors.New("it is not JavaScript")
	}
	return all, r.err
}

// A reader writes a script's literals as JSON.
type reader struct {
	lexer *js.Lexer
	token js.TokenType
	text  []byte
	out   []byte
	depth int
	err   error
}

func (r *reader) next() {
	afterOperand := endsOperand(r.token)
	for r.err == nil {
		switch r.token, r.text = r.lexer.Next(); r.token {
		case js.WhitespaceToken, js.LineTerminatorToken, js.CommentToken, js.CommentLineTerminatorToken:
			continue
		case js.DivToken, js.DivEqToken:
			if !afterOperand {
				r.token, r.text = r.lexer.RegExp()
			}
		}
		return
	}
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.token, r.err = js.ErrorToken, err
	}
}

// endsOperand reports whether a slash after the token divides.
func endsOperand(t js.TokenType) bool {
	switch t {
	case js.CloseParenToken, js.CloseBracketToken, js.StringToken, js.TemplateToken, js.TemplateEndToken, js.RegExpToken,
		js.ThisToken, js.IncrToken, js.DecrToken:
		return true
	}
	return js.IsIdentifier(t) || js.IsNumeric(t)
}

// take moves past the token if it is of this type.
func (r *reader) take(t js.TokenType) bool {
	if r.token != t {
		return false
	}
	r.next()
	return true
}

// startsLiteral tells a literal from a block or an index by the token before it.
func (r *reader) startsLiteral(previous js.TokenType) bool {
	switch previous {
	case js.EqToken, js.OpenParenToken, js.CommaToken, js.ReturnToken, js.OrToken, js.NullishToken, js.DefaultToken:
		return r.token == js.OpenBraceToken || r.token == js.OpenBracketToken || string(r.text) == "JSON"
	}
	return false
}

// value writes a member's or an element's value.
func (r *reader) value() {
	start := len(r.out)
	if !r.operand() || !r.atValueEnd() {
		r.out = append(r.out[:start], "null"...)
		r.skipValue()
	}
}

func (r *reader) atValueEnd() bool {
	switch r.token {
	case js.CommaToken, js.CloseBraceToken, js.CloseBracketToken, js.ErrorToken:
		return true
	}
	return false
}

// skipValue moves to the comma or the bracket after the present expression.
func (r *reader) skipValue() {
	for open := 0; r.token != js.ErrorToken && (open > 0 || !r.atValueEnd()); r.next() {
		switch r.token {
		case js.OpenBraceToken, js.OpenBracketToken, js.OpenParenToken, js.TemplateStartToken:
			open++
		case js.CloseBraceToken, js.CloseBracketToken, js.CloseParenToken, js.TemplateEndToken:
			open = max(open-1, 0)
		}
	}
}

// operand writes the constant that comes next, and reports whether one did.
func (r *reader) operand() bool {
	switch {
	case r.token == js.OpenBraceToken:
		r.container('{', '}', r.member)
	case r.token == js.OpenBracketToken:
		r.container('[', ']', r.value)
	case r.token == js.StringToken, r.token == js.TemplateToken:
		text, ok := r.joinedStrings()
		r.out = gjson.AppendJSONString(r.out, text)
		return ok
	case r.token == js.TrueToken, r.token == js.FalseToken, r.token == js.NullToken:
		r.out = append(r.out, r.text...)
		r.next()
	case r.take(js.NotToken): // minifiers write !0 and !1
		truth, ok := map[string]string{"0": "true", "1": "false"}[string(r.text)]
		r.out = append(r.out, truth...)
		return ok && r.take(r.token)
	case string(r.text) == "JSON":
		return r.parsedString()
	default:
		return r.number()
	}
	return true
}

func (r *reader) container(opening, closing byte, item func()) {
	if r.depth == maxDepth {
		r.fail(fmt.Errorf("its data is nested more than %d deep", maxDepth))
	}
	r.depth++
	r.out = append(r.out, opening)
	for r.next(); !r.take(js.CloseBraceToken) && !r.take(js.CloseBracketToken); r.take(js.CommaToken) {
		if r.token == js.ErrorToken {
			r.fail(errors.New("it ends inside an object or an array"))
			return
		}
		before := len(r.out)
		item()
		if len(r.out) > before {
			r.out = append(r.out, ',')
		}
	}
	if last := len(r.out) - 1; r.out[last] == ',' {
		r.out = r.out[:last]
	}
	r.out = append(r.out, closing)
	r.depth--
}

// member writes a key and its value. It skips a method, a spread or a computed key.
func (r *reader) member() {
	var key string
	switch {
	case r.token == js.StringToken:
		key = unquote(r.text)
	case js.IsIdentifierName(r.token), js.IsNumeric(r.token):
		key = string(r.text)
	default:
		r.skipValue()
		return
	}
	r.next()
	if !r.take(js.ColonToken) {
		r.skipValue()
		return
	}
	r.out = append(gjson.AppendJSONString(r.out, key), ':')
	r.value()
}

// joinedStrings reads a string, and those that + joins to it.
func (r *reader) joinedStrings() (_ string, ok bool) {
	var text []byte
	for r.token == js.StringToken || r.token == js.TemplateToken {
		text = append(text, unquote(r.text)...)
		r.next()
		if !r.take(js.AddToken) {
			return string(text), true
		}
	}
	return "", false
}

// parsedString writes what a call of JSON.parse on a string gives.
func (r *reader) parsedString() bool {
	r.next()
	if !r.take(js.DotToken) || string(r.text) != "parse" || !r.take(js.IdentifierToken) || !r.take(js.OpenParenToken) {
		return false
	}
	text, ok := r.joinedStrings()
	if !ok || !r.take(js.CloseParenToken) {
		r.skipArguments()
		return false
	}
	r.out = append(r.out, text...)
	return json.Valid([]byte(text))
}

// skipArguments moves past the bracket that closes a call.
func (r *reader) skipArguments() {
	for open := 1; open > 0 && r.token != js.ErrorToken; r.next() {
		switch r.token {
		case js.OpenParenToken:
			open++
		case js.CloseParenToken:
			open--
		}
	}
}

func (r *reader) number() bool {
	if r.take(js.SubToken) {
		r.out = append(r.out, '-')
	}
	if !js.IsNumeric(r.token) {
		return false
	}
	digits, ok := jsonNumber(string(r.text))
	r.out = append(r.out, digits...)
	r.next()
	return ok
}
