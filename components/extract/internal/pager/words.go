package pager

import (
	"strings"
	"unicode"

	"github.com/trawl/trawl/components/extract/internal/dom"
)

// A meaning is what a link's label says of where it leads.
type meaning uint8

const (
	unknown   meaning = iota
	saysArrow         // or holds a word for "next" among others
	saysMore
	saysNext
	saysNextPage
	saysElsewhere // back, to an end, or to another article
)

// What pages say.
var (
	nextPageWords = dom.NewPhrases(`next page, next results, more results, older posts, older entries, older articles,
		older stories, older news, previous entries, nächste seite, naechste seite, seite vor, eine seite weiter,
		ältere beiträge, ältere einträge, ältere artikel, page suivante, articles plus anciens, résultats suivants,
		página siguiente, pagina siguiente, siguiente página, entradas antiguas, entradas anteriores, próxima página,
		página seguinte, postagens mais antigas, pagina successiva, pagina seguente, prossima pagina, post più vecchi,
		articoli meno recenti, volgende pagina, oudere berichten, nästa sida, äldre inlägg, næste side, neste side,
		seuraava sivu, następna strona, starsze wpisy, další strana, další stránka, ďalšia strana, következő oldal,
		pagina următoare, sonraki sayfa, следующая страница, следующую страницу, наступна сторінка, следваща страница,
		επόμενη σελίδα, الصفحة التالية, صفحه بعد, העמוד הבא, לעמוד הבא, अगला पृष्ठ, halaman berikutnya,
		halaman selanjutnya, trang sau, trang tiếp, หน้าถัดไป, หน้าต่อไป, 下一页, 下一頁, 下页, 下頁, 后页, 后一页, 次のページ, 次ページ, 다음 페이지,
		다음페이지`)
	nextWords = dom.NewPhrases(`next, older, forward, weiter, nächste, nächster, vor, vorwärts, ältere, suivant, suivante,
		suivants, suiv, siguiente, siguientes, sig, próxima, próximo, proxima, proximo, seguinte, avançar, següent,
		successiva, successivo, successivi, succ, avanti, seguente, prossima, volgende, verder, nästa, næste, neste, næsta,
		seuraava, järgmine, nākamā, kitas, następna, następny, następne, dalej, další, následující, ďalšia, ďalej,
		következő, tovább, următoarea, următor, înainte, sljedeća, sledeća, naslednja, naprej, sonraki, ileri, следующая,
		следующий, следующие, след, далее, дальше, вперед, вперёд, туда, наступна, далі, следваща, напред, следећа,
		επόμενη, επόμενο, التالي, التالى, التالية, بعدی, بعد, הבא, अगला, পরবর্তী, berikutnya, selanjutnya, seterusnya,
		tiếp, tiếp theo, sau, ถัดไป, ต่อไป, 次へ, 次, 次の件, 次の件へ, 次の件を表示, つぎへ, 다음`)
	moreWords = dom.NewPhrases(`more, load more, show more, view more, see more, mehr laden, mehr anzeigen, weitere laden,
		weitere anzeigen, weitere ergebnisse, voir plus, afficher plus, charger plus, plus de, cargar más, ver más,
		mostrar más, carregar mais, ver mais, mostrar mais, carica altri, mostra altri, mostra di più, meer laden,
		toon meer, laad meer, visa fler, ladda fler, vis flere, näytä lisää, pokaż więcej, załaduj więcej, načíst další,
		zobrazit další, daha fazla, ещё, еще, показати ще, المزيد, xem thêm, muat lebih, 加载更多, 查看更多, 載入更多, もっと見る, さらに表示,
		더보기, 더 보기`)
	// pageWords may stand beside a page's number.
	pageWords = dom.NewPhrases(`page, go to page, goto page, current page, current, you re on page, seite, zur seite,
		gehe zu seite, aktuelle seite, aller à la page, page courante, página, pagina, ir a la página, vai alla pagina,
		sida, side, sivu, strona, strana, oldal, sayfa, страница, стр, сторінка, σελίδα, صفحة, صفحه, עמוד, halaman, trang,
		หน้า, 第页, 第頁, ページ, 페이지`)
	elsewhereWords = dom.NewPhrases(`prev, previous, back, newer, first, last, end, zurück, vorherige, erste, letzte,
		ende, précédent, précédente, dernière, dernier, fin, anterior, última, último, precedente, ultima, vorige, laatste,
		föregående, sista, forrige, poprzednia, ostatnia, předchozí, poslední, önceki, son, назад, предыдущая, последняя,
		конец, السابق, 上一页, 上一頁, 首页, 尾页, 末页, 前へ, 最後, 이전, 마지막, read more, learn more, next article, next post, next story,
		next entry, next product, next item, next thread, next topic, next image, next photo, next picture, next slide,
		next video, next month, next week, next day, next year, next step, older post, up next, nächster artikel,
		nächster beitrag, nächstes thema, nächstes bild, nächstes produkt, article suivant, sujet suivant, produit suivant,
		siguiente artículo, artículo siguiente, entrada siguiente, siguiente entrada, próximo artigo, próximo post,
		articolo successivo, volgend artikel, volgend bericht, następny artykuł, następny wpis, следующая статья,
		следующая запись, следующая тема, следующая новость, следующий товар, 下一篇, 次の記事, 다음 글, 다음글`)
)

// maxLabel is the most bytes that a pager's link says.
const maxLabel = 80

// meaningOf reads a link's text, title or the like.
func meaningOf(label string) meaning {
	if label == "" || len(label) > maxLabel {
		return unknown
	}
	words := wordsOf(label)
	short := strings.Count(words, " ") < 3
	switch {
	case words == "":
		return meaningOfArrow(label)
	case nextPageWords.In(words):
		return saysNextPage
	case elsewhereWords.In(words):
		return saysElsewhere
	case nextWords.Is(words), short && strings.HasPrefix(words, "next ") && strings.HasSuffix(words, "s"):
		return saysNext
	case strings.Count(words, " ") < 5 && moreWords.In(words):
		return saysMore
	case short && nextWords.In(words):
		return saysArrow
	}
	return unknown
}

// wordsOf returns a label's plain words. The count in "Next 20" changes nothing.
func wordsOf(label string) string {
	return dom.Plain(strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}, label))
}

// isAboutPages reports whether a text has no words but those for "page".
func isAboutPages(text string) bool {
	if len(text) > maxNumeral {
		return false
	}
	words := wordsOf(text)
	return words == "" || pageWords.Is(words)
}

func meaningOfArrow(label string) meaning {
	const forward = ">›»→⇒⟩〉▶►▸❯＞≫⟶➔➜⇨➡⮕▷⏵˃"
	switch {
	case !strings.ContainsAny(label, forward):
		return unknown
	case strings.Contains(label, "|"):
		return saysElsewhere
	case strings.Trim(label, forward+" -[]()") == "":
		return saysArrow
	}
	return unknown
}

// The words of classes and ids.
var (
	pagerNames = []string{
		"pagin", "pager", "paging", "pagenav", "page nav", "page num", "pagenum", "page link", "pagelink", "page list",
		"pagelist", " pages ", "page bar", "pagebar", "page item", "pagnation", "blaetter", "seiten",
	}
	nextPageNames = []string{"next page", "nextpage", "page next", "pagenext", "nextpostslink", "older link"}
	moreNames     = []string{"load more", "loadmore", "show more", "showmore", "infinite"}
	nextNames     = []string{"next ", " nextl", " nextb", " nexta", " nxt ", " forward ", " weiter ", " suivant", " siguiente ", " older "}
	arrowNames    = []string{"angle right", "chevron right", "arrow right", "caret right", "right arrow"}
	backNames     = []string{" prev ", " previous ", " last ", " first "}
	currentNames  = []string{" current", " active ", " selected ", " cur ", " curr ", " on ", " sel ", " act ", " now ", " this"}
	widgetNames   = []string{"carousel", "slide", "swiper", " slick ", " owl ", "calendar", "datepicker", "lightbox", "fancybox"}
	filterNames   = []string{" filter ", " facet ", " rating "}
	articleNames  = []string{
		"post navigation", "post nav ", "nav single", "next post ", "next article", "article next", "next story",
		"next product", "product next", "product nav", "adjacent",
	}
)
