package browser

// The functions that run in the page.
const (
	// jsShape returns a shape.
	jsShape = `() => ({
		Loaded: document.readyState == "complete",
		Elements: document.getElementsByTagName("*").length,
		Text: document.documentElement?.textContent.length ?? 0,
	})`

	// jsSource returns the markup, or null if it is over the limit.
	jsSource = `limit => {
		const text = (document.doctype ? "<!DOCTYPE html>" : "") + (document.documentElement?.outerHTML ?? "");
		return text.length > limit ? null : text;
	}`

	// jsMarkedSource is jsSource for a copy whose elements are numbered, which
	// lets selectors be matched by the same code as everywhere else.
	jsMarkedSource = `limit => {
		const copy = document.implementation.createHTMLDocument().importNode(document.documentElement, true);
		window[Symbol.for("trawl")] = document.documentElement.querySelectorAll("*");
		copy.querySelectorAll("*").forEach((e, i) => e.setAttribute("` + mark + `", i));
		const text = (document.doctype ? "<!DOCTYPE html>" : "") + copy.outerHTML;
		return text.length > limit ? null : text;
	}`
	mark = "data-trawl-n"

	// jsClick clicks the first of the numbered elements that a reader could.
	jsClick = `numbers => {
		const e = numbers.map(n => window[Symbol.for("trawl")][n])
			.find(e => e?.isConnected && e.getClientRects().length && !e.matches(":disabled"));
		for (const type of ["mousedown", "mouseup", "click"]) {
			e?.dispatchEvent(new MouseEvent(type, {bubbles: true, cancelable: true, composed: true, view: window}));
		}
		return !!e;
	}`

	// jsLostTexts counts the texts that have gone since its last call.
	jsLostTexts = `() => {
		const key = Symbol.for("trawl texts"), before = window[key] ?? [], now = window[key] = new Set();
		for (const texts = document.createTreeWalker(document, NodeFilter.SHOW_TEXT); texts.nextNode();) {
			now.add(texts.currentNode.data);
		}
		return [...before].filter(text => !now.has(text)).length;
	}`

	// jsScroll takes the page, and each panel that scrolls, to its end. It
	// returns once the page has been painted there, and so has had its events.
	jsScroll = `async () => {
		const panels = [...document.querySelectorAll("body, body *")]
			.filter(e => e.scrollHeight > e.clientHeight && /auto|scroll/.test(getComputedStyle(e).overflowY));
		for (const back of [innerHeight, 0]) { // away first, as only arriving fires an event
			for (const e of [document.scrollingElement, ...panels]) {
				e?.scrollTo({top: e.scrollHeight - e.clientHeight - back, behavior: "instant"});
			}
			await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
		}
		return true;
	}`
)
