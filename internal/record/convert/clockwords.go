package convert

import (
	"slices"
	"strings"
)

// The words for the halves of the day, and for the night, which lies in both.
const (
	morningWords = "in the morning|morgens|vormittags|du matin|de la mañana|de la madrugada|da manhã|del mattino|утра|午前|上午|早上|凌晨|오전"
	eveningWords = "in the afternoon|in the evening|noon|nachmittags|abends|mittags|du soir|de l après midi|de la tarde|da tarde|di sera|" +
		"del pomeriggio|дня|вечера|午後|下午|中午|오후"
	nightWords = "at night|midnight|nachts|de la noche|da noite|ночи|晚上"
)

// readPeriod applies the words for a part of the day that follow the time or
// precede its hour, which is at start. It returns where the time then starts.
func (c *clock) readPeriod(in *cursor, start int) int {
	for _, period := range [...]string{morningWords, eveningWords, nightWords} {
		for words := range strings.SplitSeq(period, "|") {
			// A script without spaces joins the word to the date, as in 4日下午3:00.
			precedes := start > 0 && words[0] >= 0xE0 && strings.HasSuffix(in.tokens[start-1].text, words)
			if !precedes && !in.take(words) {
				continue
			}
			if c.hour <= 12 {
				c.hour %= 12
				if period == eveningWords || period == nightWords && c.hour >= 6 {
					c.hour += 12
				}
			}
			if precedes {
				return start - 1
			}
			return start
		}
	}
	return start
}

// readAround reads the words around a time that was cut out of tokens before
// the one at cut. A zone may also follow the date or come before the time.
func (c *clock) readAround(tokens []token, cut int, f Format) (rest []token, err error) {
	for i := 0; i < len(tokens) && !c.hasZone; i++ {
		if !startsZone(tokens, i, f) {
			continue
		}
		in := &cursor{tokens, i}
		if err = c.readZone(in, f); err != nil {
			return nil, err
		}
		tokens = slices.Delete(tokens, i, in.next)
		if i < cut {
			cut -= in.next - i
		}
	}
	lastNumber := len(tokens) - 1
	for lastNumber >= 0 && !tokens[lastNumber].isNumber() {
		lastNumber--
	}
	var beside []token
	if 0 <= lastNumber && lastNumber < cut { // the words between the date and the time
		beside = slices.Clone(tokens[lastNumber+1 : cut])
	}
	if !c.hasZone { // a zone ends the time, and what follows may name it again
		beside = append(beside, tokens[cut], tokens[max(cut, lastNumber+1)])
	}
	if i := slices.IndexFunc(beside, func(t token) bool { return !isHarmless(t) }); i >= 0 {
		c.unknownWord = beside[i].text
	}
	return tokens, nil
}

func startsZone(tokens []token, i int, f Format) bool {
	name := tokens[i].text
	if _, named := namedZone(name, f); named && len(name) > 2 || among(name, "ET CT MT PT IST") {
		return true
	}
	return readZoneWords(&cursor{tokens, i}) != "" || readPlace(&cursor{tokens, i}) != nil
}

// isHarmless reports whether a token beside a time is known to leave it as it is.
func isHarmless(t token) bool {
	const (
		joining = "t at on the of o clock hours h hs horas heures godzina час часов um am den à a le alle ore del il las la el de às as em om op kl klo o godz r v ve ora saat " +
			"в г года 日 일 秒 초 uhr"
		labels   = "by in from updated published posted edited modified von par por di door"
		weekdays = "monday tuesday wednesday thursday friday saturday sunday mon tue tues wed thu thur thurs fri sat sun " +
			"montag dienstag mittwoch donnerstag freitag samstag sonntag lundi mardi mercredi jeudi vendredi samedi dimanche " +
			"lunes martes miércoles jueves viernes sábado domingo 月 火 水 木 金 土"
	)
	word := strings.ToLower(t.text)
	return word == "" || t.isNumber() || strings.ContainsAny(t.gap, "|·•") || monthOf(word) != 0 ||
		among(word, joining) || among(word, labels) || among(word, weekdays)
}
