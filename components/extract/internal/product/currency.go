package product

import (
	"net/url"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// signs gives the currencies that a sign or a code may stand for.
var signs = sync.OnceValue(func() map[string][]string {
	all := map[string][]string{}
	for line := range strings.SplitSeq(`USD $ US$ U$S,CAD $ C$ CA$ CDN$,AUD $ A$ AU$,NZD $ NZ$,SGD $ S$,HKD $ HK$,TWD $ NT$ 元,
		MXN $ MX$,ARS $,CLP $,COP $,BRL R$,EUR € euro euros Euro,GBP £,CHF Fr SFr,JPY ¥ ￥ 円,CNY ¥ ￥ 元 RMB,KRW ₩ 원,
		INR ₹ Rs,PKR Rs,LKR Rs,NPR Rs,BDT ৳ Tk,SEK kr Kr,NOK kr Kr,DKK kr Kr,ISK kr,PLN zł,CZK Kč,HUF Ft,RON lei Lei LEI,
		BGN лв,RSD din дин,HRK kn,RUB ₽ руб Руб р рублей,BYN руб р,UAH ₴ грн,KZT ₸ тг,TRY ₺ TL,ILS ₪,THB ฿ บาท,VND ₫ đ VNĐ,
		IDR Rp,MYR RM,PHP ₱,ZAR R,NGN ₦,KES KSh Ksh,AED,SAR,QAR,KWD KD,EGP,MAD,PEN,IRR ﷼`, ",") {
		names := strings.Fields(line)
		for _, name := range names {
			all[name] = append(all[name], names[0])
		}
	}
	return all
})

func inSign(r rune) bool { return unicode.IsLetter(r) || unicode.Is(unicode.Sc, r) }

// cutSignAtEnd cuts a currency's sign off the text before a number.
func cutSignAtEnd(before string) (sign, rest string) {
	before = strings.TrimRight(before, " .")
	word := before[len(strings.TrimRightFunc(before, inSign)):]
	for i, r := range word {
		if (i == 0 || !unicode.IsLetter(r)) && signs()[word[i:]] != nil {
			return word[i:], strings.TrimSuffix(before, word[i:])
		}
	}
	return "", before
}

// cutSignAtStart cuts a currency's sign off the text after a number.
func cutSignAtStart(after string) (sign, rest string) {
	after = strings.TrimLeft(after, " ")
	word := after[:len(after)-len(strings.TrimLeftFunc(after, inSign))]
	if signs()[word] != nil && word != "R" {
		return word, after[len(word):]
	}
	for _, sign := range [...]string{"€", "円", "元", "원"} {
		if rest, found := strings.CutPrefix(word, sign); found {
			return sign, rest
		}
	}
	return "", after
}

// currencyCode returns the ISO 4217 code for a declared currency, or "".
func currencyCode(declared string) string {
	if codes := signs()[declared]; len(codes) == 1 {
		return codes[0]
	}
	code := strings.ToUpper(declared)
	if len(code) != 3 || strings.Trim(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "" {
		return ""
	}
	return code
}

// currencyOf settles a sign that several currencies share, such as $, by the
// declared one, then by the country of the domain or the language.
func (p *page) currencyOf(sign, declared string) string {
	codes := signs()[sign]
	switch {
	case len(codes) == 0 || slices.Contains(codes, declared):
		return declared
	case len(codes) == 1:
		return codes[0]
	}
	for _, country := range p.countries() {
		for _, code := range codes {
			if strings.EqualFold(code[:2], country) { // a code starts with its country's
				return code
			}
		}
	}
	return ""
}

func (p *page) countries() (countries []string) {
	// Colombia's domain is sold to all.
	if u, err := url.Parse(p.resp.URL); err == nil && (!strings.HasSuffix(u.Hostname(), ".co") || strings.HasSuffix(u.Hostname(), ".com.co")) {
		countries = append(countries, u.Hostname()[strings.LastIndexByte(u.Hostname(), '.')+1:])
	}
	language, region, _ := strings.Cut(strings.ReplaceAll(strings.ToLower(p.format.Lang), "_", "-"), "-")
	home := map[string]string{"ja": "jp", "zh": "cn", "sv": "se", "da": "dk", "nb": "no", "no": "no", "is": "is", "ru": "ru"}
	return append(countries, region, home[language])
}
