package browser

import (
	"context"
	"encoding/json"
	"fmt"

	cdppage "github.com/chromedp/cdproto/page"

	"github.com/trawl/trawl/components/cookies"
)

// storage returns what the tab's document has stored.
func (t *tab) storage(ctx context.Context) (cookies.Storage, error) {
	return evaluate[cookies.Storage](ctx, t, `({Local: {...localStorage}, Session: {...sessionStorage}})`)
}

// restoreStorage has the page start with what a login has stored, and no other.
func (p *page) restoreStorage(ctx context.Context) error {
	const script = `if (location.origin === %s) {
		const kept = %s;
		for (const [storage, values] of [[localStorage, kept.Local], [sessionStorage, kept.Session]]) {
			for (const key in values) if (storage.getItem(key) === null) storage.setItem(key, values[key]);
		}
	}`
	t := p.tab
	if t.storageScript != "" {
		err := t.do(ctx, onPage(cdppage.RemoveScriptToEvaluateOnNewDocument, cdppage.RemoveScriptToEvaluateOnNewDocumentParams{Identifier: t.storageScript}))
		if err != nil {
			return err
		}
		t.storageScript = ""
	}
	jar := p.cookies.jar.Load()
	if jar == nil {
		return nil
	}
	stored := jar.Storage(p.url.Origin())
	if len(stored.Local)+len(stored.Session) == 0 {
		return nil
	}
	// Strings, and maps of them, can always be encoded.
	origin, _ := json.Marshal(p.url.Origin())
	values, _ := json.Marshal(stored)
	added, err := call(ctx, t, t.target, cdppage.AddScriptToEvaluateOnNewDocument,
		cdppage.AddScriptToEvaluateOnNewDocumentParams{Source: fmt.Sprintf(script, origin, values)})
	t.storageScript = added.Identifier
	return err
}
