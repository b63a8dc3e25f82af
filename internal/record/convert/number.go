package convert

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Int reads the one number in s, which must be whole and fit in 64 bits.
func Int(s string, f Format) (int64, error) {
	var room [40]byte
	plain, err := number(room[:0], s, f)
	if err != nil {
		return 0, err
	}
	digits, ok := whole(string(plain))
	if !ok {
		return 0, refuse(s, "is not a whole number; make the field a float")
	}
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		return 0, refuse(s, "is too large for an int; keep the field as text")
	}
	return n, nil
}

// Float reads the one number in s.
func Float(s string, f Format) (float64, error) {
	var room [40]byte
	plain, err := number(room[:0], s, f)
	if err != nil {
		return 0, err
	}
	x, err := strconv.ParseFloat(string(plain), 64)
	if err != nil {
		return 0, refuse(s, "is too large for a float; keep the field as text")
	}
	return x, nil
}

// whole rewrites a plain number with no fraction or exponent, if it is whole.
func whole(plain string) (string, bool) {
	plain, exp, scaled := strings.Cut(plain, "e")
	digits, fraction, _ := strings.Cut(plain, ".")
	if !scaled {
		return digits, strings.Trim(fraction, "0") == ""
	}
	shift, _ := strconv.Atoi(exp) // a few digits
	digits, shift = digits+fraction, shift-len(fraction)
	for ; shift < 0 && strings.HasSuffix(digits, "0"); shift++ {
		digits = digits[:len(digits)-1]
	}
	if strings.Trim(digits, "-0") == "" {
		return "0", true
	}
	return digits + strings.Repeat("0", max(shift, 0)), shift >= 0
}

// A numeral is the digits and marks of a number, within its text.
type numeral struct{ before, digits, after string }

// inContext returns the numeral within the text that a pattern cut it from.
func (n numeral) inContext(f Format) numeral {
	if before, after, ok := strings.Cut(f.Context, n.before+n.digits+n.after); ok {
		return numeral{before + n.before, n.digits, n.after + after}
	}
	return n
}

// number appends to dst the one number in s, as strconv reads it.
func number(dst []byte, s string, f Format) ([]byte, error) {
	if s != "" && digitsLen(s) == len(s) && (f.Decimal == 0 || f.Decimal == '.' || f.Decimal == ',') {
		return append(dst, s...), nil
	}
	n, exp, ok := findNumeral(asciiDigits(s))
	if !ok {
		return nil, refuse(s, "holds no number; list it in Options.Null if it stands for none")
	}
	n, f.Decimal, ok = n.withCents(f)
	if !ok {
		return nil, refuse(s, "joins digits that the page sets apart, as it may cents, a power or a footnote; "+
			"select the parts, or a value meant for programs, such as a content attribute")
	}
	if holdsNumber(n.before) || holdsNumber(n.after) {
		return nil, refuse(s, "holds more than one number; narrow the selector, or capture one with a pattern")
	}
	power, err := scaleOf(s, n, f)
	if err != nil {
		return nil, err
	}
	minus, sure := sign(n.before, n.after)
	if !sure {
		return nil, refuse(s, "may or may not be negative; capture the number with a pattern")
	}
	if minus {
		dst = append(dst, '-')
	}
	mark, err := decimalMark(s, n, f)
	if err != nil {
		return nil, err
	}
	if dst, ok = ungroup(dst, n.digits, mark); !ok {
		if f.Decimal != 0 {
			return nil, refuse(s, "is not one number with %q as its decimal mark; check Options.Decimal", f.Decimal)
		}
		return nil, refuse(s, "is not grouped as one number is; narrow the selector, or capture one with a pattern")
	}
	if exp+power != 0 {
		dst = strconv.AppendInt(append(dst, 'e'), int64(exp+power), 10)
	}
	return dst, nil
}

// findNumeral returns the first number in a text, and its exponent.
func findNumeral(text string) (n numeral, exp int, found bool) {
	start := strings.IndexFunc(text, isDigit)
	if start < 0 {
		return n, 0, false
	}
	end := start + numeralLen(text[start:])
	if bareFraction(text[:start]) {
		start--
	}
	written := exponent(text[end:])
	if written != "" {
		exp, _ = strconv.Atoi(written[1:])
	}
	return numeral{text[:start], text[start:end], text[end+len(written):]}, exp, true
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// digitsLen counts the digits that s starts with.
func digitsLen(s string) (n int) {
	for n < len(s) && isDigit(rune(s[n])) {
		n++
	}
	return n
}

func startsWithDigit(s string) bool { return s != "" && isDigit(rune(s[0])) }

func isMinus(r rune) bool {
	return r == '-' || r >= utf8.RuneSelf && strings.ContainsRune("−–‐‑‒﹣", r)
}

// asciiDigits rewrites full-width forms, and Arabic and Devanagari digits.
func asciiDigits(s string) string {
	if utf8.RuneCountInString(s) == len(s) {
		return s
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r < '٠':
			return r
		case '！' <= r && r <= '～':
			return r - '！' + '!'
		case r == '٫':
			return '.'
		case r == '٬':
			return '\''
		case r == '\u200e' || r == '\u200f':
			return -1
		}
		for _, zero := range [...]rune{'٠', '۰', '०'} {
			if zero <= r && r <= zero+9 {
				return r - zero + '0'
			}
		}
		return r
	}, s)
}

// numeralLen measures the digits that start s, with single marks between them.
func numeralLen(s string) int {
	for i, r := range s {
		if isDigit(r) {
			continue
		}
		mark := r == '.' || r == ',' || r == '\'' || r == '’' || unicode.Is(unicode.Zs, r)
		if !mark || !startsWithDigit(s[i+utf8.RuneLen(r):]) {
			return i
		}
	}
	return len(s)
}

// bareFraction reports whether before ends in the mark of a number like ".5",
// rather than in the dot of "Rs." or of an ellipsis.
func bareFraction(before string) bool {
	if !strings.HasSuffix(before, ".") && !strings.HasSuffix(before, ",") {
		return false
	}
	r, _ := utf8.DecodeLastRuneInString(before[:len(before)-1])
	return len(before) == 1 || unicode.IsSpace(r) || isCurrency(r) || isMinus(r) || strings.ContainsRune("+(<>~=", r)
}

// exponent returns the "e-7" that starts s, if any.
func exponent(s string) string {
	if s == "" || s[0] != 'e' && s[0] != 'E' {
		return ""
	}
	start := 1
	if len(s) > 1 && (s[1] == '-' || s[1] == '+') {
		start++
	}
	end := start + digitsLen(s[start:])
	if next, _ := utf8.DecodeRuneInString(s[end:]); end == start || end-start > 3 || unicode.IsLetter(next) {
		return ""
	}
	return s[:end]
}

// holdsNumber counts fractions such as ½, but not the power of a unit, as in m².
func holdsNumber(s string) bool {
	var last rune
	for _, r := range s {
		if unicode.IsNumber(r) && (r != '²' && r != '³' || !unicode.IsLetter(last)) {
			return true
		}
		last = r
	}
	return false
}

// sign reads the sign from the text around a number.
func sign(before, after string) (minus, sure bool) {
	if before == "" && after == "" {
		return false, true
	}
	// A currency may stand between the sign and the digits: -$5, -R$ 5, -EUR 5.
	lead := strings.TrimRightFunc(before, unicode.IsSpace)
	lead = strings.TrimRightFunc(lead, isCurrency)
	if code := strings.TrimRightFunc(lead, unicode.IsUpper); len(lead)-len(code) <= 3 {
		lead = code
	}
	tight := strings.TrimRightFunc(lead, unicode.IsSpace)
	if r, size := utf8.DecodeLastRuneInString(tight); isMinus(r) {
		head := tight[:len(tight)-size]
		prev, _ := utf8.DecodeLastRuneInString(head)
		next, _ := utf8.DecodeRuneInString(before[len(tight):])
		switch {
		case r == '−':
			return true, true
		case unicode.IsSpace(next) || prev == ':': // "Mug - $5" has a dash; "Low - 5" may not
			return false, priced(before, after) && strings.ContainsFunc(head, unicode.IsLetter) && prev != ':'
		case unicode.IsLetter(prev): // "SKU-12" has a hyphen; "CHF-12" does not
			return false, !among(head, "CHF EUR USD GBP")
		}
		return true, true
	}
	// Accountants write a loss as "($5.00)" or "5.00-"; shops write "5,-" for a round price.
	tail := strings.TrimSpace(after)
	if strings.TrimSpace(lead) == "(" && strings.HasSuffix(tail, ")") {
		return false, !priced(before, after)
	}
	return false, after != "-" && after != "−"
}

// ungroup appends the numeral without its grouping marks. It reports false
// unless the groups are thousands, or lakhs and crores, under a single mark.
func ungroup(dst []byte, numeral string, decimal byte) ([]byte, bool) {
	integer, fraction, _ := strings.Cut(numeral, string(rune(decimal)))
	var mark rune
	var size, first, middle int
	for _, r := range integer {
		if isDigit(r) {
			dst = append(dst, byte(r))
			size++
			continue
		}
		if unicode.IsSpace(r) {
			r = ' '
		}
		switch {
		case mark == 0:
			mark, first = r, size
		case r != mark || middle != 0 && size != middle:
			return nil, false
		default:
			middle = size
		}
		size = 0
	}
	if mark != 0 {
		thousands := first <= 3 && (middle == 0 || middle == 3)
		lakhs := first <= 2 && middle == 2 && mark == ','
		if size != 3 || first == 0 || integer[0] == '0' || !thousands && !lakhs {
			return nil, false
		}
	}
	if integer == "" {
		dst = append(dst, '0')
	}
	if fraction != "" {
		dst = append(append(dst, '.'), fraction...)
	}
	return dst, strings.TrimLeftFunc(fraction, isDigit) == ""
}
