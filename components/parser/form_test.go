package parser_test

import (
	"bytes"
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/componenttest"
	"github.com/trawl/trawl/components/parser"
)

func submit(t *testing.T, resp *components.Response, which string, values url.Values) *components.Request {
	t.Helper()
	req, err := parser.Form(resp, which, values)
	require.NoError(t, err)
	return req
}

func TestFormSubmitsWhatABrowserWould(t *testing.T) {
	const buttons = `<input name=a value=1><input name=b value=2 disabled><input type=checkbox name=c checked><input type=checkbox name=d>
		<button name=go value=save></button><button name=go value=drop><i></i></button>`
	for _, c := range []struct {
		controls, which string
		values          url.Values
		want            string
	}{
		{buttons, "", nil, "a=1&c=on&go=save"},
		{buttons, "[value=drop]", nil, "a=1&c=on&go=drop"},
		{buttons, "i", nil, "a=1&c=on&go=drop"},
		{buttons, "", url.Values{"go": {"drop"}, "c": nil, "d": {"x", "y"}}, "a=1&d=x&d=y&go=drop"},
		{buttons, "form", url.Values{"z": {"a b&~*é"}}, "a=1&c=on&go=save&z=a+b%26%7E*%C3%A9"},
		{`<select name=s><option disabled>0<option> a  b <option>c</select>`, "", nil, "s=a+b"},
		{`<select name=s multiple><option selected value=1><option>2<option selected>3</select><select name=t multiple><option>1</select>`, "", nil, "s=1&s=3"},
		{`<input type=radio name=r value=1 checked><input type=radio name=r value=2 checked><input type=radio name=q>`, "", nil, "r=2"},
		{"<textarea name=t>\na\nb</textarea><input value=x><input type=reset name=r><button type=button name=b></button>", "", nil, "t=a%0D%0Ab"},
		{`<fieldset disabled><legend><input name=a></legend><input name=b></fieldset><template><input name=c></template>`, "", nil, "a="},
		{`<input type=image name=map>`, "", nil, "map.x=0&map.y=0"},
		{`<input name=a form=other></form><input name=b form=f><input name=c>`, "", nil, "b="},
	} {
		req := submit(t, page(`<form id=f method=POST action=save>`+c.controls), c.which, c.values)
		assert.Equal(t, c.want, string(req.Body), c.controls)
		assert.Equal(t, "POST http://shop.test/c/save", req.Method+" "+req.URL)
		assert.Equal(t, http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "Origin": {"http://shop.test"}}, req.Header)
	}
}

func TestAGetFormReplacesTheQuery(t *testing.T) {
	resp := componenttest.Response("http://shop.test/list?page=1&old=x", `<base href=/other/><form action=""><input type=hidden name=page value=2>`)
	req := submit(t, resp, "", nil)
	assert.Equal(t, "http://shop.test/list?page=2", req.URL)
	assert.Empty(t, req.Body)
}

func TestAButtonOverridesItsForm(t *testing.T) {
	req := submit(t, page(`<form action=/a><input name=q value=1><button formaction=/b formmethod=post formenctype=text/plain>`), "", nil)
	assert.Equal(t, "POST http://shop.test/b q=1\r\n", req.Method+" "+req.URL+" "+string(req.Body))
}

func TestAFormBetweenTableRowsOwnsItsControls(t *testing.T) {
	req := submit(t, page(`<table><form method=post><tr><td><input name=a value=1></td></tr></form></table><input name=b>`), "", nil)
	assert.Equal(t, "a=1", string(req.Body))
}

func TestTheFormIsFoundByItsFields(t *testing.T) {
	resp := page(`<form action=/news><input name=user></form>
		<form action=/join method=post><input name=user><input name=pass><input name=again></form>
		<form action=/login method=post><input type=hidden name=csrf value=t><input name=user><input name=pass></form><p>`)
	req := submit(t, resp, "", url.Values{"user": {"u"}, "pass": {"secret"}})
	assert.Equal(t, "http://shop.test/login csrf=t&user=u&pass=secret", req.URL+" "+string(req.Body))

	for which, want := range map[string]string{"": "has the fields pw, user", "#nope": "matches no element", "p": "in no form", "a[": "bad css"} {
		_, err := parser.Form(resp, which, url.Values{"user": {"u"}, "pw": {"secret"}})
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "secret")
	}
	_, err := parser.Form(page(`<form action="javascript:go()">`), "", nil)
	assert.ErrorContains(t, err, "script")
}

func TestFormCharsets(t *testing.T) {
	for form, want := range map[string]string{
		`<meta charset=windows-1251><form method=post>`:                                    "q=%D7+%2B%26%2326085%3B",
		`<meta charset=windows-1251><form method=post accept-charset=utf-8>`:               "q=%D0%A7+%2B%E6%97%A5",
		`<form method=post accept-charset="nope windows-1251">`:                            "q=%D7+%2B%26%2326085%3B",
		`<meta charset=windows-1251><form method=post><input type=hidden name=_charset_ >`: "_charset_=UTF-8&q=%D0%A7+%2B%E6%97%A5",
	} {
		assert.Equal(t, want, string(submit(t, typed("text/html", form), "form", url.Values{"q": {"Ч +日"}}).Body), form)
	}
}

func TestMultipartIsTheSameEachTime(t *testing.T) {
	resp := page(`<form method=post enctype=multipart/form-data><input name=page><input type=file name=f>`)
	req := submit(t, resp, "", url.Values{"page": {"1\n"}})
	assert.Equal(t, req, submit(t, resp, "", url.Values{"page": {"1\n"}}))
	assert.NotEqual(t, req.Body, submit(t, resp, "", url.Values{"page": {"2"}}).Body)

	received, err := http.NewRequest(req.Method, req.URL, bytes.NewReader(req.Body))
	require.NoError(t, err)
	received.Header = req.Header
	require.NoError(t, received.ParseMultipartForm(1<<20))
	assert.Equal(t, url.Values{"page": {"1\r\n"}, "f": {""}}, received.PostForm)
}
