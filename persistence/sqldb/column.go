package sqldb

import (
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/record/row"
	"github.com/trawl/trawl/internal/record/value"
)

type column struct {
	name, quoted string
	kind         components.Kind // zero if it cannot be retyped
	prefixed     bool            // an index holds only its start
	holds        holding
	decimals     int // that it keeps, if it holds fixedPoint
}

// A holding is what a column's type makes of the values that it is given.
type holding uint8

const (
	anything holding = iota // it keeps a value, or refuses it
	integers                // and reads a text such as 007 as one
	doubles
	singles
	fixedPoint
	numbersOrText // in SQLite: a text that looks like a number becomes one
	days
	zonelessTimes // it drops a time's offset
)

// readType notes what the column's type does to values.
func (c *column) readType(typ *sql.ColumnType, numberAffinity bool) {
	name := strings.ToUpper(typ.DatabaseTypeName())
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
	}
	precision, scale, sized := typ.DecimalSize()
	switch {
	case has("INT") && (numberAffinity || !has("INTERVAL", "POINT")):
		c.holds = integers
	case has("CHAR", "CLOB", "TEXT", "BLOB") || name == "":
	case !numberAffinity && (name == "FLOAT4" || name == "REAL"):
		c.holds = singles
	case has("REAL", "FLOA", "DOUB"):
		c.holds = doubles
	case numberAffinity:
		c.holds = numbersOrText
	case sized && precision > 0 && precision <= 1000: // a driver gives a type with no size an absurd one
		c.holds, c.decimals = fixedPoint, int(scale)
	case name == "DATE":
		c.holds = days
	case name == "TIMESTAMP" || name == "DATETIME":
		c.holds = zonelessTimes
	}
}

// fit returns a value as c must be given it, or an error if c would alter it.
func (c *column) fit(f components.Field) (components.Field, error) {
	if f.Value != nil && c.kind == components.JSON {
		f.Value = string(value.AppendJSON(nil, f.Value, f.Kind == components.Date))
	}
	if f.Value == nil || c.holds == anything {
		return f, nil
	}
	var what string
	switch c.holds {
	case days, zonelessTimes:
		at, isTime := timeOf(f)
		if isTime && c.holds == zonelessTimes {
			f.Value = at.UTC()
		} else if isTime && at.Format(time.TimeOnly) != "00:00:00" {
			what = "days"
		}
	default:
		if c.altersNumber(f) {
			what = "numbers"
		}
	}
	if what != "" {
		return f, fmt.Errorf("column %q holds %s, and would alter the value %.40q; write to a new table, or give the field the column's type",
			c.name, what, row.Text(f))
	}
	return f, nil
}

// rewrites reports whether fit may return another value than it is given.
func (c *column) rewrites() bool { return c.kind == components.JSON || c.holds == zonelessTimes }

func timeOf(f components.Field) (at time.Time, ok bool) {
	if text, isText := f.Value.(string); isText {
		at, err := time.Parse(time.RFC3339Nano, text)
		return at, err == nil
	}
	at, ok = f.Value.(time.Time)
	return at, ok && f.Kind != components.Date
}

// altersNumber reports whether c would keep a value as a number that is written
// otherwise, as it would the text "007", or a number beyond its precision.
func (c *column) altersNumber(f components.Field) bool {
	kind := row.KindOf(f)
	keepsIntegers := c.holds == integers || c.holds == numbersOrText
	if kind == components.Int && keepsIntegers || kind == components.Float && c.holds != singles && c.holds != fixedPoint {
		return false
	}
	text := row.Text(f)
	if !mayBeNumber(text) {
		return false
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && keepsIntegers {
		return strconv.FormatInt(n, 10) != text
	}
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if errors.Is(err, strconv.ErrSyntax) {
		return false
	}
	plain := strconv.FormatFloat(n, 'f', -1, 64)
	if kind == components.Float {
		text = plain
	}
	switch c.holds {
	case fixedPoint:
		_, fraction, _ := strings.Cut(plain, ".")
		return len(fraction) > c.decimals
	case singles:
		return strconv.FormatFloat(n, 'f', -1, 32) != text
	}
	return plain != text
}

// mayBeNumber spares most text the cost of a failed parse. Numbers include
// "Inf" and "NaN", and times begin as they do.
func mayBeNumber(text string) bool {
	text = strings.TrimSpace(text)
	return text != "" && strings.IndexByte("0123456789+-.iInN", text[0]) >= 0
}
