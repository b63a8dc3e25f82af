package convert

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

//go:generate node words.js

//go:embed scales.txt
var scaleTable string

// moreScales has the words that sites use and CLDR lacks, in the same form.
const moreScales = `en hundred:2 thousands:3 millions:6 billions:9 mn:6 mm:6 mil:0 mill:6 bn:9 tn:12 lakh:5 lakhs:5 lac:5 lacs:5 cr:7 crore:7 crores:7 dozen:0
de tsd:3 hundert:2 k:3 m:6
fr mds:9
zh 十:1 百:2 千:3
ko 십:1 백:2
`

// A scale is what a word multiplies by in one language.
type scale struct {
	lang  string
	power int // of ten; 0 if it is no single one
}

var scales = sync.OnceValue(func() map[string][]scale {
	all := map[string][]scale{}
	for line := range dataLines(scaleTable + moreScales) {
		lang, words, _ := strings.Cut(line, " ")
		for entry := range strings.FieldsSeq(words) {
			word, digits, _ := strings.Cut(entry, ":")
			power, _ := strconv.Atoi(digits)
			all[word] = append(all[word], scale{lang, power})
		}
	}
	return all
})

// scaleOf returns the power of ten by which the words beside a number scale it.
func scaleOf(s string, n numeral, f Format) (power int, err error) {
	if word, _ := cutWord(n.after); isCommonWord(word) && !strings.HasSuffix(n.before, " ") {
		return 0, nil
	}
	words := scaleWords(n, f)
	if words == nil {
		if word := unknownScale(n); word != "" {
			return 0, refuse(s, "may be scaled by %q; capture the digits with a pattern, or keep the field as text", word)
		}
		return 0, nil
	}
	if !f.Approximate {
		return 0, refuse(s, "may be scaled by %q; set Options.Approximate to read it so, or capture the digits with a pattern", words[0])
	}
	for _, word := range words {
		more := powerOf(strings.ToLower(word), f)
		if more == 0 {
			return 0, refuse(s, "is scaled by %q, which has no one meaning here; capture the digits with a pattern", word)
		}
		power += more
	}
	return power, nil
}

// IsScaled reports whether the text around a number scales it, as in "$1.2 million".
func IsScaled(before, after string) bool {
	return scaleWords(numeral{before: before, after: after}, Format{}) != nil
}

// scaleWords returns the words that scale a number, as in "1.2k" and "3 mil millones".
func scaleWords(n numeral, f Format) (words []string) {
	for rest := n.after; len(words) < 3; {
		word, next := cutWord(rest)
		if !isScale(word, n, f) || words != nil && isShort(word) {
			break
		}
		words, rest = append(words, word), next
	}
	// Some languages say "milioni 3".
	if word := lastName(n.before); words == nil && len(word) > 3 && strings.HasSuffix(n.before, word+" ") && isScale(word, n, f) {
		return []string{word}
	}
	return words
}

// cutWord cuts the word that text starts with. In a script without spaces that
// is its longest start that is a scale word.
func cutWord(text string) (word, rest string) {
	text = strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '+' })
	rest = strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsMark(r) })
	word = text[:len(text)-len(rest)]
	if first, _ := utf8.DecodeRuneInString(word); isUnspaced(first) {
		const longest = 40
		for end := min(len(word), longest); end > 0; end-- {
			if scales()[word[:end]] != nil {
				return word[:end], text[end:]
			}
		}
	}
	return word, rest
}

func isUnspaced(r rune) bool {
	return r >= 0xE00 && unicode.In(r, unicode.Han, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

// isShort reports whether a word is short enough to be a unit or a word of many languages.
func isShort(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return utf8.RuneCountInString(word) <= 2 && unicode.In(first, unicode.Latin, unicode.Cyrillic, unicode.Greek)
}

func isScale(word string, n numeral, f Format) bool {
	if word == "" {
		return false
	}
	lower := strings.ToLower(word)
	meanings := scales()[lower]
	switch {
	case meanings == nil:
		return false
	case among(lower, "m b t mm"): // also metres, bytes, tonnes and millimetres
		tightM := word == "m" && n.after[0] == 'm' && !strings.ContainsAny(n.after, "²³/")
		_, rest := cutWord(n.after)
		return word == "M" || word == "B" || tightM || priced(n.before, rest)
	case word == "L" && among(lastName(n.before), "₹ Rs INR"):
		return true
	case among(lower, "g l d h km mi"):
		_, rest := cutWord(n.after)
		return priced(n.before, rest) && inLanguage(meanings, f) >= 0
	case isShort(word) && !among(lower, "k bn mn tn md cr jt rb tr tỷ"), among(lower, "min bill mano mie"):
		return inLanguage(meanings, f) >= 0
	}
	return true
}

// inLanguage returns the index of a word's meaning in the page's language, or -1.
func inLanguage(meanings []scale, f Format) int {
	lang, region := f.locale()
	if i := slices.IndexFunc(meanings, func(s scale) bool { return s.lang == lang+"-"+region }); i >= 0 {
		return i
	}
	return slices.IndexFunc(meanings, func(s scale) bool { return s.lang == lang })
}

// powerOf returns what a word means in the page's language, else in all that
// have it, or 0. A page that declares no language may use English words.
func powerOf(word string, f Format) int {
	meanings := scales()[word]
	if f.Lang == "" {
		f.Lang = "en"
	}
	if i := inLanguage(meanings, f); i >= 0 {
		return meanings[i].power
	}
	if slices.ContainsFunc(meanings, func(s scale) bool { return s.power != meanings[0].power }) {
		return 0
	}
	return meanings[0].power
}

// unknownScale returns the word after a number if it is in no list, yet looks
// like a scale word or stands where one would.
func unknownScale(n numeral) string {
	word, rest := cutWord(n.after)
	if isCommonWord(word) {
		return ""
	}
	lower := strings.ToLower(word)
	for _, stem := range [...]string{"illion", "illón", "ilion", "ilyon", "iljo", "iliyo", "illiard", "iliard", "iljard", "tausend", "тысяч", "илли", "ільйон"} {
		if strings.Contains(lower, stem) {
			return word
		}
	}
	// As in "1,5 … €", and in "$1.5 …", which as a price would have two decimals.
	beforeCurrency := currencyOf("", rest) != noCurrency && !strings.HasPrefix(rest, ",")
	shortFraction := strings.LastIndexAny(n.digits, ".,") == len(n.digits)-2 && len(n.digits) > 2 && currencyOf(n.before, "") != noCurrency
	if !beforeCurrency && !shortFraction || currencyNamed(word) != noCurrency || len(word) <= 3 && word == strings.ToUpper(word) {
		return ""
	}
	return word
}

// isCommonWord reports whether a word often follows a number and never scales it.
func isCommonWord(word string) bool {
	switch strings.ToLower(word) {
	case "", "a", "an", "per", "each", "ea", "off", "in", "for", "with", "plus", "only", "net", "inc", "incl", "ex", "excl", "vat", "tax",
		"shipping", "delivery", "sale", "now", "and", "or", "to", "pro", "je", "ab", "inkl", "zzgl", "netto", "brutto", "par", "ttc", "ht",
		"por", "al", "cada":
		return true
	}
	return false
}
