package convert

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"
)

func otherMark(mark byte) byte { return '.' + ',' - mark }

// decimalMark tells which of '.' and ',' would start the numeral's fraction.
func decimalMark(s string, n numeral, f Format) (byte, error) {
	last := strings.LastIndexAny(n.digits, ".,")
	switch {
	case f.Decimal == '.' || f.Decimal == ',':
		return byte(f.Decimal), nil
	case f.Decimal != 0:
		return 0, refuse(s, "cannot be read with %q as the decimal mark; set Options.Decimal to . or ,", f.Decimal)
	case last < 0:
		return '.', nil
	}
	mark, head, tail := n.digits[last], n.digits[:last], n.digits[last+1:]
	if strings.IndexByte(head, mark) >= 0 {
		return otherMark(mark), nil // a repeated mark groups
	}
	if len(tail) != 3 || head == "" || len(head) > 3 || head[0] == '0' {
		return mark, nil
	}
	if settled := settleMark(n.inContext(f), mark, f); settled != 0 {
		return settled, nil
	}
	return 0, refuse(s, "could be %s%s or %[1]s.%[2]s; set Options.Decimal", head, tail)
}

// settleMark returns the decimal mark for a numeral such as 1,234, whose one mark
// has three digits after it, or 0 if that stays open. Few prices have three
// decimals, so it takes more to read money that way than as thousands.
func settleMark(n numeral, mark byte, f Format) byte {
	grouped := otherMark(mark)
	money := currencyOf(n.before, n.after)
	custom := [...]byte{decimalPoint: '.', decimalComma: ',', thousandths: 0}[money]
	byLanguage := decimalOf(f.locale())
	switch {
	case money == thousandths && mark == '.':
		return mark
	case money == noCents, custom == grouped, isRoundPrice(n.after, grouped):
		return grouped
	case money == noCurrency && byLanguage == grouped:
		return grouped // the commonest case, which is spared a search of the page
	}
	byPage := f.Page.decimalMark()
	settled := cmp.Or(byPage, byLanguage)
	if settled == grouped || money == noCurrency || money == thousandths {
		return settled
	}
	// Fuel costs 1.799, but nothing costs 699.000.
	round := len(n.digits) > len("1.799") && strings.HasSuffix(n.digits, "0")
	if round || custom == 0 && byPage == 0 {
		return 0
	}
	return settled
}

// isRoundPrice reports whether a number has a dash for its cents, as 1.899,- has.
func isRoundPrice(after string, decimal byte) bool {
	return len(after) > 1 && after[0] == decimal && strings.IndexFunc(after[1:], func(r rune) bool { return isMinus(r) || r == '—' }) == 0
}

// decimalOf returns a locale's decimal mark, or 0 if it is unknown or mixed.
func decimalOf(lang, region string) byte {
	switch {
	case region == "ch" || region == "li" || region == "za" || region == "419":
		return 0
	case lang == "es" && among(region, "mx us pr gt hn ni pa sv do pe"),
		among(lang, "en ja zh ko th he hi bn ta te mr ur ms fil tl sw ga cy mt"):
		return '.'
	case among(lang, "de fr es it pt nl pl ru uk be cs sk sl hr sr bs bg mk ro hu el tr sv da nb nn no fi is et lv lt ca gl eu sq id vi az kk"):
		return ','
	}
	return 0
}

// A Page is where values are found. It is for one goroutine.
type Page struct {
	Source interface{ Text() string }

	searched bool
	mark     byte
}

// decimalMark searches the page once. A nil Page has no mark.
func (p *Page) decimalMark() byte {
	if p == nil {
		return 0
	}
	if !p.searched {
		p.mark, p.searched = markOfPrices(p.Source.Text()), true
	}
	return p.mark
}

// markOfPrices returns the decimal mark of the prices with cents in a page's
// source, or 0 if it has none or they disagree. It reads the source and not the
// tree, so that it does not matter how much of that was built.
func markOfPrices(source string) byte {
	var points, commas int
	for i := 1; i+2 < len(source); i++ {
		mark := source[i]
		if mark != '.' && mark != ',' || !isDigit(rune(source[i-1])) || numeralLen(source[i+1:min(len(source), i+5)]) != 2 {
			continue
		}
		const reach = 100
		before := strings.TrimRight(source[max(0, i-reach):i], "0123456789.,")
		after := source[i+3 : min(len(source), i+reach)]
		// 12,50 alone in an element is a price, whereas 12.50 may be a time or a version.
		alone := mark == ',' && strings.HasSuffix(before, ">") && strings.HasPrefix(after, "<")
		if !alone && currencyOf(withoutMarkup(before), withoutMarkup(after)) == noCurrency {
			continue
		}
		if mark == '.' {
			points++
		} else {
			commas++
		}
	}
	switch {
	case points > 3*commas:
		return '.'
	case commas > 3*points:
		return ','
	}
	return 0
}

// withoutMarkup drops the tags of a short piece of HTML, and spells its currencies.
func withoutMarkup(source string) string {
	var text strings.Builder
	for source != "" {
		var plain string
		plain, source, _ = strings.Cut(source, "<")
		text.WriteString(plain)
		_, source, _ = strings.Cut(source, ">")
	}
	return html.UnescapeString(text.String())
}
