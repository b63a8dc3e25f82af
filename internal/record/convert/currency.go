package convert

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// A currency is what the sign or the name beside a number says of its marks.
type currency uint8

const (
	noCurrency   currency = iota
	eitherMark            // written with cents, in no one way
	decimalPoint          // usually written 1,234.50
	decimalComma          // usually written 1.234,50
	noCents               // too small a unit for three decimals
	thousandths           // divided into a thousand
)

var currencies = sync.OnceValue(func() map[string]currency {
	all := map[string]currency{}
	for kind, names := range map[currency]string{
		eitherMark:   "€ EUR euro euros CHF Fr R ZAR ARS dollars pesos",
		decimalPoint: "$ £ ₹ र ₱ ฿ ₪ ₦ Rs RM USD GBP CAD AUD NZD SGD HKD TWD INR PKR MXN MYR PHP THB ILS AED SAR NGN KES KSh บาท",
		decimalComma: "R$ BRL zł zl PLN Kč CZK kr Kr SEK NOK DKK lei Lei RON лв BGN ₺ TL TRY ₽ руб р Р RUB ₴ грн UAH kn din RSD",
		noCents: "¥ ￥ 円 元 JPY CNY RMB ₩ 원 KRW Rp IDR ₫ đ Đ VND VNĐ vnđ đồng Ft HUF ISK CLP COP ₲ Gs PYG ₸ тг KZT ₮ ֏ ₭ ៛ " +
			"UZS UGX TZS FCFA CFA XOF XAF Lek Lekë IRR ﷼ تومان ریال",
		thousandths: "KWD KD BHD BD OMR JOD JD TND DT LYD",
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = kind
		}
	}
	return all
})

// currencyOf returns the currency that stands directly before or after a number.
func currencyOf(before, after string) currency {
	if c := currencyNamed(lastName(before)); c != noCurrency {
		return c
	}
	name := firstName(after)
	if name == "€" {
		return decimalComma // those who write a point put the sign first
	}
	return currencyNamed(name)
}

func inName(r rune) bool { return unicode.IsLetter(r) || unicode.IsMark(r) || isCurrency(r) }

func isPadding(r rune) bool {
	return unicode.IsSpace(r) || isMinus(r) || strings.ContainsRune(".,:", r)
}

func lastName(before string) string {
	before = strings.TrimRightFunc(before, isPadding)
	return before[len(strings.TrimRightFunc(before, inName)):]
}

func firstName(after string) string {
	after = strings.TrimLeftFunc(after, isPadding)
	return after[:len(after)-len(strings.TrimLeftFunc(after, inName))]
}

func currencyNamed(name string) currency {
	if name == "" {
		return noCurrency
	}
	if c, ok := currencies()[name]; ok {
		return c
	}
	// A sign may have letters beside it, as in AU$ and 円から.
	first, _ := utf8.DecodeRuneInString(name)
	for _, r := range name {
		if c, ok := currencies()[string(r)]; ok && (isCurrency(r) || r == first && isUnspaced(r)) {
			return c
		} else if isCurrency(r) {
			return eitherMark
		}
	}
	return noCurrency
}

func isCurrency(r rune) bool { return r == '$' || r >= utf8.RuneSelf && unicode.Is(unicode.Sc, r) }

// priced reports whether the text around a number makes it an amount of money.
func priced(before, after string) bool {
	return strings.ContainsFunc(before, isCurrency) || strings.ContainsFunc(after, isCurrency) || currencyOf(before, after) != noCurrency
}
