package selector

import (
	"errors"
	"fmt"
	"strings"

	"github.com/trawl/trawl/internal/lazy"
)

var extensionCall = lazy.Regexp(`(?:^|[^\w:@.-])(has-class|re:test|re:replace)\s*\(`)

// expandExtensions spells the functions that Scrapy adds to XPath with the library's own.
func expandExtensions(text string) (string, error) {
	for {
		blanked := literal().ReplaceAllStringFunc(text, func(s string) string { return strings.Repeat(" ", len(s)) })
		m := extensionCall().FindStringSubmatchIndex(blanked)
		if m == nil {
			return text, nil
		}
		end := m[1]
		for open := 1; open > 0; end++ {
			open += strings.Count(blanked[end:end+1], "(") - strings.Count(blanked[end:end+1], ")")
		}
		call, err := expandCall(text[m[2]:m[3]], pieceOf(text[m[1]:end-1], XPath).split(","))
		if err != nil {
			return "", err
		}
		text = text[:m[2]] + call + text[end:]
	}
}

func expandCall(name string, args []piece) (string, error) {
	switch {
	case name == "has-class":
		return expandHasClass(args)
	case name == "re:test" && len(args) == 2:
		return fmt.Sprintf("matches(string(%s), %s)", args[0].text, args[1].text), nil
	case name == "re:test" && len(args) == 3 && isLiteral(args[1]) && isLiteral(args[2]):
		return fmt.Sprintf("matches(string(%s), %s)", args[0].text, withFlags(args[1].text, args[2].text)), nil
	case name == "re:replace" && len(args) == 4 && isLiteral(args[1]) && isLiteral(args[2]) && strings.Contains(args[2].text, "g"):
		replacement := groupReference().ReplaceAllString(args[3].text, "$$$1")
		return fmt.Sprintf("replace(string(%s), %s, %s)", args[0].text, withFlags(args[1].text, args[2].text), replacement), nil
	}
	return "", errors.New("write re:test(TEXT, 'PATTERN'), re:test(TEXT, 'PATTERN', 'i') or re:replace(TEXT, 'PATTERN', 'g', 'NEW')")
}

var groupReference = lazy.Regexp(`\\(\d)`)

func expandHasClass(classes []piece) (string, error) {
	var tests []string
	for _, class := range classes {
		if !isLiteral(class) {
			return "", fmt.Errorf("has-class takes the names of classes in quotes, and not (%s)", class.text)
		}
		quote := class.text[:1]
		tests = append(tests, "contains(concat(' ', normalize-space(@class), ' '), "+quote+" "+strings.Trim(class.text, quote)+" "+quote+")")
	}
	if len(tests) == 1 {
		return tests[0], nil
	}
	return "(" + strings.Join(tests, " and ") + ")", nil
}

func isLiteral(p piece) bool { return p.text != "" && literal().FindString(p.text) == p.text }

// withFlags puts the flag i into a quoted pattern.
func withFlags(pattern, flags string) string {
	if strings.Contains(flags, "i") {
		return pattern[:1] + "(?i)" + pattern[1:]
	}
	return pattern
}
