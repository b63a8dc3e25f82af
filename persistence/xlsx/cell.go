package xlsx

import (
	"fmt"
	"math"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/record/row"
	"github.com/trawl/trawl/persistence"
)

// styles has these cell formats: 0 general, 1 a day, 2 a time, 3 an integer.
const styles = `<styleSheet ` + mainNS + `><numFmts count="2">` +
	`<numFmt numFmtId="164" formatCode="yyyy\-mm\-dd"/><numFmt numFmtId="165" formatCode="yyyy\-mm\-dd\ hh:mm:ss"/></numFmts>` +
	`<fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>` +
	`<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>` +
	`<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>` +
	`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs><cellXfs count="4">` +
	`<xf numFmtId="0" ` + plain + `<xf numFmtId="164" ` + plain + `<xf numFmtId="165" ` + plain + `<xf numFmtId="1" ` + plain +
	`</cellXfs><cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`

const plain = `fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>`

// appendCell finishes a cell's start tag and appends its content. What Excel
// would round or cannot count, it writes as text.
func (b *book) appendCell(line []byte, column string, f components.Field) []byte {
	number := func(attrs string, v any) []byte {
		line = append(append(line, attrs...), "><v>"...)
		return append(persistence.AppendText(line, components.Field{Value: v}), "</v>"...)
	}
	switch v := f.Value.(type) {
	case int64:
		if v > -1e15 && v < 1e15 {
			return number(` s="3"`, f.Value)
		}
	case float64:
		if !math.IsNaN(v) && !math.IsInf(v, 0) {
			return number("", f.Value)
		}
	case bool:
		if v {
			return number(` t="b"`, "1")
		}
		return number(` t="b"`, "0")
	case time.Time:
		// A cell has no zone: a day stays that day, and a time is in UTC.
		style, seconds := ` s="2"`, v.Unix()
		if _, zone := v.Zone(); f.Kind == components.Date {
			style, seconds = ` s="1"`, seconds+int64(zone)
		}
		if v.Year() > 1900 && v.Year() < 9999 {
			const daysTo1970 = 25569
			return number(style, (float64(seconds)+float64(v.Nanosecond())/1e9)/86400+daysTo1970)
		}
	}
	line, cut := appendText(append(line, ` t="inlineStr"><is><t xml:space="preserve">`...), row.Text(f))
	if cut {
		b.warn("field %q was cut to the %d characters that a workbook's cell holds; other formats keep it whole", column, maxText)
	}
	return append(line, "</t></is>"...)
}

// appendText appends as much of s as a cell holds, in whole characters.
func appendText(b []byte, s string) (_ []byte, cut bool) {
	units := 0
	for i, r := range s {
		units += utf16.RuneLen(r)
		if units > maxText {
			return b, true
		}
		switch {
		case r == '<':
			b = append(b, "&lt;"...)
		case r == '>':
			b = append(b, "&gt;"...)
		case r == '&':
			b = append(b, "&amp;"...)
		case r == '\r':
			b = append(b, "&#13;"...)
		case r < ' ' && r != '\n' && r != '\t', r == 0xFFFE, r == 0xFFFF,
			r == '_' && len(s) > i+6 && s[i+1] == 'x' && s[i+6] == '_': // it would read as an escape
			b = fmt.Appendf(b, "_x%04X_", r)
		default:
			b = utf8.AppendRune(b, r)
		}
	}
	return b, false
}

func (b *book) warn(format string, args ...any) { crawl.Warn(b.ctx, fmt.Sprintf(format, args...)) }
