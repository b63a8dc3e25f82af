package convert

import (
	"strings"
	"sync"
)

// monthNames spells each month in English, German, French, Spanish, Italian,
// Portuguese, Dutch, the Nordic languages, Polish, Czech, Romanian, Turkish
// and Russian, with the forms that dates and abbreviations take.
var monthNames = [12]string{
	"january jan januar jänner jän janvier janv enero ene gennaio gen janeiro januari tammikuuta styczeń stycznia sty leden ledna ianuarie ocak январь января янв",
	"february feb februar février fevrier févr fevr fév febrero febbraio fevereiro fev februari helmikuuta luty lutego lut únor února februarie şubat февраль февраля фев февр",
	"march mar märz maerz mär mrz mars marzo março marco maart mrt marts maaliskuuta marzec marca březen března martie mart март марта мар",
	"april apr avril avr abril abr aprile huhtikuuta kwiecień kwietnia kwi duben dubna aprilie nisan апрель апреля апр",
	"may mai mayo maggio mag maio mei maj toukokuuta maja květen května mayıs май мая",
	"june jun juni juin junio giugno giu junho kesäkuuta czerwiec czerwca cze červen června iunie haziran июнь июня июн",
	"july jul juli juillet juil julio luglio lug julho heinäkuuta lipiec lipca červenec července iulie temmuz июль июля июл",
	"august aug août aout agosto ago augustus augusti elokuuta sierpień sierpnia sie srpen srpna ağustos август августа авг",
	"september sep sept septembre septiembre setiembre settembre set setembro syyskuuta wrzesień września wrz září septembrie eylül сентябрь сентября сен сент",
	"october oct oktober okt octobre octubre ottobre ott outubro out lokakuuta październik października paź říjen října octombrie ekim октябрь октября окт",
	"november nov novembre noviembre novembro marraskuuta listopad listopada lis listopadu noiembrie kasım ноябрь ноября ноя нояб",
	"december dec dezember dez décembre decembre déc diciembre dic dicembre dezembro desember joulukuuta grudzień grudnia gru prosinec prosince decembrie aralık декабрь декабря дек", //nolint:misspell // French
}

var months = sync.OnceValue(func() map[string]int {
	m := map[string]int{}
	for i, names := range monthNames {
		for name := range strings.FieldsSeq(names) {
			m[name] = i + 1
		}
	}
	return m
})

// monthOf returns the month, from 1, that word names, or 0.
func monthOf(word string) int { return months()[strings.ToLower(word)] }
