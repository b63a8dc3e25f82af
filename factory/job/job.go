// Package job describes a crawl as data: all that the command's flags and job
// files can say. [Load] reads a [Job] from YAML, and [Job.Prepare] wires it
// from the same public components that a program would use.
package job

import "github.com/trawl/trawl/components/archive"

// A Job is a whole crawl. Each setting's key is its name in a job file and,
// where it has help, its flag. The zero value of each is the library's default.
type Job struct {
	Sources  `group:"Where to start"`
	Reading  `group:"What to get"`
	Outputs  `group:"Where to put it"`
	Checks   `group:"Checks"`
	Bounds   `group:"Where to go"`
	Pace     `group:"How hard"`
	Fetching `group:"How to fetch"`
	State    `group:"The job's store"`
	Sharing  `group:"On many machines"`

	Routes []Route `key:"routes"`
	Sites  []Site  `key:"sites"`

	file   string            // that it was loaded from
	replay *archive.Replayer // of the input, once the job is prepared
}

// Sources are a job's seeds.
type Sources struct {
	URLs         []string `key:"urls"`
	Input        Path     `key:"input" short:"i" help:"read URLs from a list, a table or a workbook in FILE, or - for standard input; or read pages from a .warc.gz archive"`
	Sheet        string   `key:"sheet" option:"workbook.Options.Sheet" help:"the NAME of the input's sheet, if several hold URLs"`
	Column       string   `key:"column" option:"seeds.FileOptions.Column" help:"the NAME of the input's URL column, if it is not plain"`
	Keep         []string `key:"keep" option:"seeds.FileOptions.Keep" help:"copy this COLUMN of the input into the items"`
	Sitemap      bool     `key:"sitemap" help:"start from the pages in each site's sitemaps"`
	SitemapMatch string   `key:"sitemap-match" help:"take only the sitemap's pages that match a REGEXP"`
	SitemapSince string   `key:"sitemap-since" help:"take only the sitemap's pages changed since a DAY, such as 2025-01-31"`
	Method       string   `key:"method" short:"X" help:"ask for the URLs with this METHOD (default GET, or POST with a body)"`
	Data         []Body   `key:"data" short:"d" help:"send a form's DATA, as NAME=VALUE or @file; it may hold ranges"`
	JSON         Body     `key:"json" help:"send a BODY of JSON, or @file; it may hold ranges"`
}

// Reading says what a page yields.
type Reading struct {
	Fields      []Field    `key:"fields" flag:"field" short:"f" help:"a FIELD: a ready-made NAME, or NAME[:TYPE]=SELECTOR (default url, status, title)"`
	Each        Selector   `key:"each" option:"parser.Options.Each" help:"make an item of each match of SELECTOR, of each record of the page's main list (auto), or of each row: rows:csv, rows:table, rows:feed"`
	Follow      Selector   `key:"follow" option:"parser.Options.Follow" help:"follow the links that SELECTOR picks, and no others; auto finds the next page; path:next::param(NAME) or ::body(PATH) sends a cursor"`
	Page        string     `key:"page" option:"parser.Options.Page" help:"count pages until one is empty or repeats; a COUNTER is name[=start[:step]], in the query or the body"`
	Detail      Selector   `key:"detail" option:"parser.Options.Detail" help:"SELECTOR picks the link to the page that completes the item; url:/items/{id} makes it of fields"`
	Where       Expression `key:"where" help:"keep only the items for which an EXPRESSION holds, such as 'price < 20 && stock > 0'"`
	Decimal     Mark       `key:"decimal" option:"parser.Options.Decimal" help:"the decimal MARK in numbers, . or , (default by the page's language)"`
	Approximate bool       `key:"approximate" option:"parser.Options.Approximate" help:"read numbers such as 1.2k, and dates such as 3 days ago"`
	DateLayout  string     `key:"date-layout" option:"parser.Options.Layout" help:"the LAYOUT of dates, as Go writes them: 02/01/2006 is day first"`
	Null        []string   `key:"null" option:"parser.Options.Null" help:"TEXT that stands for no value"`
	// Links maps a label to the selector of the links that get it.
	Links    map[string]Selector `key:"links"`
	Children []Level             `key:"children"`
}

// A Route reads the pages of one host, path or label in a way of its own. With
// neither Fields nor Each it only follows links.
type Route struct {
	Host  string `key:"host"`
	Path  string `key:"path"`
	Label string `key:"label"`
	Reading

	// Of the route that is made for a level.
	level  *Level
	parent *Route
	into   *Level // whose output its items go to, or nil for the job's
}

// Outputs say where the items go.
type Outputs struct {
	Output       []Path     `key:"output" short:"o" help:"write to FILE, in the format of its extension, or to an s3:// or postgres:// URL (default JSON Lines on standard output)"`
	Key          Names      `key:"key" option:"trawl.Options.Key output.Options.Key" help:"the FIELDS that make an item the same item: repeats are dropped, and database rows updated"`
	Ordered      bool       `key:"ordered" help:"keep the items in the order of the URLs"`
	Download     []Download `key:"download" help:"FIELD=DIR saves the files that a field links to, and adds FIELD_path"`
	Table        string     `key:"table" option:"output.Options.Table" help:"the NAME of a database's table (default items)"`
	Batch        int        `key:"batch" option:"output.Options.Batch" help:"put N items in each file named by {batch} (default 10000)"`
	CSVSeparator Mark       `key:"csv-separator" option:"persistence.CSVOptions.Separator" help:"the CHARACTER between CSV cells (default ,)"`
	CSVNoHeader  bool       `key:"csv-no-header" option:"persistence.CSVOptions.NoHeader" help:"leave out the CSV header"`
	CSVNull      string     `key:"csv-null" option:"persistence.CSVOptions.Null" help:"the TEXT of a null in CSV"`
	CSVBOM       bool       `key:"csv-bom" option:"persistence.CSVOptions.BOM" help:"begin CSV with the mark that Excel on Windows needs"`
	CSVRaw       bool       `key:"csv-raw" option:"persistence.CSVOptions.Raw" help:"put no ' before text that a spreadsheet would run as a formula"`
}

// Checks judge the data.
type Checks struct {
	Require    Names `key:"require" option:"trawl.Options.Require" help:"fail the run if an item lacks one of these FIELDS"`
	MinItems   int   `key:"min-items" option:"trawl.Options.MinItems" help:"fail the run if it has fewer than N items"`
	AllowEmpty bool  `key:"allow-empty" help:"do not fail a first run that finds no items"`
	MaxUnknown *int  `key:"max-unknown" option:"trawl.Options.MaxUnknown" help:"replace no output if over N percent of the last good run's items were neither seen nor found to be gone (default 10)"`
	Accept     bool  `key:"accept" option:"trawl.Options.Accept" help:"take the data though it collapsed against the last good run; a run that just failed so is not fetched again"`
}

// Bounds say which links are followed.
type Bounds struct {
	// Crawl follows every link in scope from the pages that have no Follow or Links.
	Crawl             bool     `key:"crawl"`
	Scope             string   `key:"scope" option:"trawl.Options.Scope" help:"SCOPE is host (default), domain, subdomainN, directoryN, auto or any"`
	Allow             []string `key:"allow" option:"trawl.Options.Allow" help:"follow only links that match a REGEXP"`
	Deny              []string `key:"deny" option:"trawl.Options.Deny" help:"follow no link that matches a REGEXP"`
	Block             []string `key:"block" option:"trawl.Options.Block" help:"follow no link that contains TEXT"`
	NoFollow          bool     `key:"nofollow" help:"leave links that are marked nofollow"`
	IgnoreParams      Names    `key:"ignore-param" option:"trawl.Options.IgnoreParams" help:"NAMES of parameters that do not make a URL another page"`
	DropQuery         bool     `key:"drop-query" option:"trawl.Options.DropQuery" help:"take the query off every link"`
	NoTrapCheck       bool     `key:"no-trap-check" option:"trawl.Options.NoTrapCheck" help:"follow links even where pages no longer bring anything new"`
	SkipNoIndex       bool     `key:"skip-noindex" option:"trawl.Options.SkipNoIndex" help:"take no items from pages that are marked noindex"`
	MaxItems          int      `key:"max-items" option:"trawl.Options.MaxItems" help:"stop, as a good run, at N items; 0 for any"`
	MaxPages          int      `key:"max-pages" option:"trawl.Options.MaxPages" help:"fetch at most N pages; 0 for any"`
	MaxPagesPerSite   int      `key:"max-pages-per-site" option:"trawl.Options.MaxPagesPerSite" help:"fetch at most N pages for each starting host; 0 for any"`
	MaxDepth          *int     `key:"max-depth" option:"trawl.Options.MaxDepth" help:"go at most N links from the start"`
	MaxDirectoryDepth *int     `key:"max-directory-depth" option:"trawl.Options.MaxDirectoryDepth" help:"follow no link more than N directories deep"`
	MaxTime           Duration `key:"max-time" option:"trawl.Options.MaxTime" help:"skip what is left after a DURATION"`
}

// Pace says how hard the sites are asked.
type Pace struct {
	Concurrency int       `key:"concurrency" option:"trawl.Options.Concurrency" help:"fetch N pages at once in all (default 64, growing to 512 while pages are quick)"`
	PerHost     int       `key:"per-host" option:"trawl.Options.PerHost" help:"make N requests at once to one server (default 4)"`
	Delay       *Duration `key:"delay" option:"trawl.Options.Delay" help:"the DURATION between requests to a host; 0 for none (default 100ms)"`
	Timeout     *Duration `key:"timeout" option:"sender.Options.Timeout" help:"the DURATION of one attempt at most; 0 for any (default 30s)"`
	Attempts    int       `key:"attempts" option:"retry.Policy.Attempts" help:"try a page N times at most (default 4)"`
	MaxBody     *Size     `key:"max-body" option:"sender.Options.MaxBody local.Options.MaxBody" help:"the SIZE of a decoded page at most; 0 for any (default 32MiB)"`
	MaxMemory   *Size     `key:"max-memory" option:"trawl.Options.MaxMemory" help:"the SIZE of memory that the pages in flight share; 0 for any (default 512MiB)"`
}

// Fetching says how requests are made.
type Fetching struct {
	Headers      []Header `key:"headers" flag:"header" short:"H" option:"sender.Options.Header" help:"a HEADER, as 'Name: value', for the starting hosts only"`
	Cookies      Path     `key:"cookies" help:"send the cookies of a cookies.txt FILE, each to its own site"`
	UserAgent    string   `key:"user-agent" option:"sender.Options.UserAgent" help:"the TEXT of the User-Agent header (default trawl/VERSION)"`
	Proxies      []string `key:"proxy" option:"sender.Options.Proxies" help:"go through the proxy at URL; several are used in turn"`
	Charset      string   `key:"charset" option:"sender.Options.Charset" help:"read pages in the charset of this NAME, whatever the server says"`
	IgnoreRobots bool     `key:"ignore-robots" option:"trawl.Options.IgnoreRobots" help:"do not obey robots.txt"`
	AllowPrivate bool     `key:"allow-private" option:"sender.Options.AllowPrivate" help:"let a public site lead to private addresses"`
	Insecure     bool     `key:"insecure" help:"do not verify TLS certificates"`
	Cache        Path     `key:"cache" help:"keep responses in DIR"`
	Offline      bool     `key:"offline" option:"sender.CacheOptions.Offline" help:"answer from the cache alone"`
	Archive      Path     `key:"archive" help:"add every exchange to the web archive FILE, a .warc.gz that -i can read"`
	Login        *Login   `key:"login"`

	Rendering `group:"Pages drawn by scripts"`
}

// Rendering says how pages are drawn in a browser. Steps, WaitFor, Click, Scroll
// and Screenshots imply [RenderAlways] unless Render is set.
type Rendering struct {
	Render        RenderMode `key:"render" option:"browser.Options.Auto" help:"run pages' scripts in Chromium: WHEN is always, or auto for pages whose selectors come back empty"`
	Steps         []Step     `key:"steps" option:"browser.Options.Steps"`
	WaitFor       Selector   `key:"wait-for" option:"browser.Options.WaitFor" help:"wait until SELECTOR matches, and fail the page if it never does"`
	Click         Selector   `key:"click" option:"browser.Options.Click" help:"click SELECTOR until it is gone or the page stops growing"`
	Scroll        bool       `key:"scroll" option:"browser.Options.Scroll" help:"scroll to the end until the page stops growing"`
	MaxRepeats    int        `key:"max-repeats" option:"browser.Options.MaxRepeats" help:"click or scroll at most N times on a page (default 100)"`
	Screenshots   Path       `key:"screenshots" option:"browser.Options.Screenshots" help:"save a picture of each page in DIR; the field screenshot has its path (default screenshots, with that field)"`
	RenderTimeout *Duration  `key:"render-timeout" option:"browser.Options.Timeout" help:"the DURATION to wait for a page, a click or a scroll at most; 0 for any (default 20s)"`
	Browser       string     `key:"browser" option:"browser.Options.Path" help:"the PATH of the browser (default Chromium, Chrome or Edge, where installed)"`
	Tabs          int        `key:"tabs" option:"browser.Options.Tabs" help:"render N pages at once (default 4)"`
}

// A Login fills in a form before the crawl, and again when the session lapses.
type Login struct {
	URL    string            `key:"url"`
	Form   Selector          `key:"form"` // needed only if Values do not tell which
	Values map[string]string `key:"values"`
	// Steps are taken in a browser, in place of Form and Values. See [browser.Login].
	Steps   []Step            `key:"steps"`
	Headers map[string]string `key:"headers"`
}

// State says where the job keeps its progress, and what to do with it.
type State struct {
	Store       Path `key:"state" option:"trawl.Options.Store" help:"keep the job's progress in FILE (default OUTPUT.trawl, else JOB.trawl)"`
	NoStore     bool `key:"no-state" help:"keep no progress: no resuming, and no comparing with the last run"`
	Fresh       bool `key:"fresh" option:"trawl.Options.Fresh" help:"start anew instead of resuming, and fetch unchanged pages and files again"`
	Incremental bool `key:"incremental" option:"trawl.Options.Incremental" help:"leave out the items, by --key, and the detail pages that earlier runs with this flag got"`
	RetryFailed bool `key:"retry-failed" option:"trawl.Options.RetryFailed" help:"fetch only the last run's failed pages (not failed items or downloads), and complete its outputs"`
	Changes     Path `key:"changes" option:"trawl.Options.Changes" help:"write the items added, changed or removed since the last good run to FILE; needs --key"`
}

// Sharing makes the process one worker of a job in a cluster.
type Sharing struct {
	Cluster string `key:"cluster" help:"the URL of the PostgreSQL database to share the job through; needs --job"`
	Name    string `key:"job" help:"the NAME of the job in the cluster"`
}
