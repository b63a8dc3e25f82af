package suspect

import (
	"slices"
	"strings"
)

// phrases are what a kind of page says, in lower case. They only sharpen the
// judgement: a page in another language is still known by its markup.
type phrases []string

var (
	// challengeTexts are said by hardly any page but a challenge.
	challengeTexts = phrases{
		"you are human", "you are a human", "you're human", "you're a human", "are you human", "are you a human", "are you a robot",
		"not a robot", "not a bot", "checking your browser", "checking if the site connection", "verifying your browser",
		"unusual traffic", "javascript and cookies to continue", "complete the security check", "complete the captcha",
		"solve the captcha", "solve this captcha", "you have been blocked", "kein roboter", "ein mensch sind", "pas un robot", "no eres un robot",
	}
	// challengeHeadings start the title of a challenge, but may start another's too.
	challengeHeadings = phrases{
		"just a moment", "one moment", "attention required", "access denied", "captcha", "robot check", "bot check", "security check",
		"human verification", "verification required", "pardon our interruption", "request blocked", "request rejected", "ddos-guard",
		"are you", "checking your", "verify", "please verify", "please wait",
	}
	loginHeadings = phrases{"log in", "login", "sign in", "sign-in", "signin", "please log", "please sign", "anmeld", "connexion", "iniciar sesi"}
	loginTexts    = slices.Concat(loginHeadings, phrases{"password", "passwort", "mot de passe"})

	consentHeadings = phrases{"before you continue", "cookie consent", "we value your privacy", "bevor sie", "avant de continuer"}
	consentTexts    = phrases{"consent", "cookies", "accept all", "i agree", "zustimm", "akzeptieren", "accepter", "aceptar"}

	errorTexts = phrases{
		"too many requests", "rate limit", "try again later", "temporarily unavailable", "service unavailable", "under maintenance",
		"down for maintenance", "something went wrong", "internal server error", "an error occurred", "an error has occurred",
		"database error", "quota exceeded",
	}
	emptyTexts = phrases{
		"no products", "no results", "no items", "no matches", "no matching", "no entries", "no listings", "no posts", "no articles",
		"no records", "no jobs", "no offers", "no more ", "nothing found", "nothing here", "nothing to show", "category is empty", "out of range", "invalid page",
		"no longer available", "has been discontinued", "keine produkte", "keine ergebnisse", "keine treffer", "keine artikel",
		"nicht mehr verfügbar", "aucun produit", "aucun résultat", "no hay producto", "sin resultados", "nessun prodotto",
		"nessun risultato", "nenhum produto", "geen producten", "geen resultaten", "ничего не найдено",
	}
)

// in returns the first of the texts that has one of the phrases, or "".
func (p phrases) in(texts []text) string {
	for _, t := range texts {
		if slices.ContainsFunc(p, func(phrase string) bool { return strings.Contains(t.words, phrase) }) {
			return t.words
		}
	}
	return ""
}

// start reports whether a line of a heading starts with one of the phrases.
func (p phrases) start(heading string) bool {
	title, h1, _ := strings.Cut(heading, "\n")
	return slices.ContainsFunc(p, func(phrase string) bool { return strings.HasPrefix(title, phrase) || strings.HasPrefix(h1, phrase) })
}
