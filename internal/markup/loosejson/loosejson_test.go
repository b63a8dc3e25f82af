package loosejson_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/trawl/trawl/internal/markup/loosejson"
)

func TestUnwrap(t *testing.T) {
	for want, texts := range map[string][]string{
		`{"a":1}`: {
			`cb({"a":1});`, `/**/ typeof cb === 'function' && cb({"a":1});`, `jQuery1_2({a: 1})`, `({"a":1})`, `var data = {"a":1};`,
			")]}',\n{\"a\":1}", `while(1);{"a":1}`, `for (;;);{"a":1}`, `{}&&{"a":1}`, `/*-secure-{"a":1}*/`,
		},
		`[{"a":1},{"a":2}]`: {
			"{\"a\":1}\r\n\r\n{\"a\":2}", "\x1e{\"a\":1}\n\x1e{\"a\":2}", "event: x\ndata: {\"a\":1}\n\ndata: {\"a\":2}\n\ndata: [DONE]",
		},
	} {
		for _, text := range texts {
			got, ok := loosejson.Unwrap(text)
			assert.True(t, ok, text)
			assert.Equal(t, want, got, text)
		}
	}
	for _, text := range []string{"", `cb({"a":[1`, "{\"a\":1}\n{\"a\":", `<script>x={"a":1}</script>`, `Not found, [1]`, `{"a":1} Warning`} {
		_, ok := loosejson.Unwrap(text)
		assert.False(t, ok, text)
	}
}

func TestMend(t *testing.T) {
	for block, want := range map[string]string{
		"// <![CDATA[\n{\"a\": [1]}\n// ]]&gt;":          `{"a":[1]}`,
		`<!-- {"a": 1} -->;`:                             `{"a":1}`,
		`{"a": [1,, 2,], "b": "http://x",}`:              `{"a":[1,2],"b":"http://x"}`,
		`{"a": "27" screen, "Pro", 2 ports", "b": null}`: `{"a":"27\" screen, \"Pro\", 2 ports","b":null}`,
		`{"a": "say "hi""}`:                              `{"a":"say \"hi\""}`,
		"{\"a\": \"it\\'s \\d\"\n \"b\": 1 // note\n}":   `{"a":"it's \\d","b":1}`,
		`{&quot;a&quot;: 1}`:                             `{"a":1}`,
		`{"a": 1}, {"b": 2}}`:                            `{"a":1} {"b":2}`,
		" ":                                              "",
	} {
		values, err := loosejson.Mend(block)
		require.NoError(t, err, block)
		assert.Equal(t, want, strings.Join(values, " "), block)
	}
	for _, block := range []string{`{"a": [1`, `{"a": }`, `{"price": 19,99}`, `"a": 1`} {
		_, err := loosejson.Mend(block)
		assert.Error(t, err, block)
	}
}

func TestLiterals(t *testing.T) {
	for script, want := range map[string]string{
		`window.__STATE__ = {a: 1,}`: `__STATE__={"a":1}`,
		`window["s"] = window.s || {'a': 'it\'s ' + "\x41\u{1F600}\ud83d\ude00", 2: [0x10, -.5, !0, , undefined, 12345678901234567890]};`: `s={"a":"it's A😀😀","2":[16,-0.5,true,null,null,12345678901234567890]}`,
		`var r = /[{'"]/g, n = a / b; if (n) { push({b: f({c: 1}, [2]), m() { return 1 }, ...x, d: 1 + 2, e: ` + "`t`" + `}) }`:           `={"b":null,"d":null,"e":"t"}`,
		`const d = JSON.parse('{"a":"\\"b\\""}'), e = [], f = x[1], g = {h: JSON.parse(f(1), 2), i: 1}`:                                   `d={"a":"\"b\""} g={"h":null,"i":1}`,
	} {
		literals, err := loosejson.Literals(script)
		require.NoError(t, err, script)
		var got []string
		for _, l := range literals {
			got = append(got, l.Name+"="+l.JSON)
		}
		assert.Equal(t, want, strings.Join(got, " "), script)
	}
	for script, want := range map[string]string{`x = {a: [1`: "ends inside", "x = " + strings.Repeat("[", 100_000): "512 deep"} {
		_, err := loosejson.Literals(script)
		assert.ErrorContains(t, err, want)
	}
}

func TestValidJSONIsKept(t *testing.T) {
	texts := rapid.StringOf(rapid.RuneFrom([]rune("a1 ,:\"\\/*{}[]<\n😀")))
	rapid.Check(t, func(t *rapid.T) {
		want, err := json.MarshalIndent(rapid.MapOfN(texts, rapid.SliceOf(texts), 1, 4).Draw(t, "value"), "", rapid.SampledFrom([]string{"", " "}).Draw(t, ""))
		require.NoError(t, err)
		mended, err := loosejson.Mend(string(want))
		require.NoError(t, err)
		assert.JSONEq(t, string(want), mended[0])
		literals, err := loosejson.Literals("x = " + string(want))
		require.NoError(t, err)
		assert.JSONEq(t, string(want), literals[0].JSON)
	})
}

func FuzzWhateverIsFoundIsJSON(f *testing.F) {
	f.Add(`a = {b: [1., 'c\u{41}' + "d", -0x1, !0], e: JSON.parse("[1]"), f() {}}; /x/; cb({"a": "b"c",})`)
	f.Fuzz(func(t *testing.T, text string) {
		found, _ := loosejson.Mend(text)
		literals, _ := loosejson.Literals(text)
		for _, l := range literals {
			found = append(found, l.JSON)
		}
		if unwrapped, ok := loosejson.Unwrap(text); ok {
			found = append(found, unwrapped)
		}
		for _, value := range found {
			require.True(t, json.Valid([]byte(value)), value)
		}
	})
}
