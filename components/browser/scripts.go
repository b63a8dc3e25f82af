package browser

import _ "embed"

// jsWatch runs in every document before the page's own scripts.
//
//go:embed watch.js
var jsWatch string

// jsElement is called on an element, with the name of an action and its text.
//
//go:embed element.js
var jsElement string

// jsWatcher is the object that jsWatch leaves in a document.
const jsWatcher = `window[Symbol.for("trawl")]`
