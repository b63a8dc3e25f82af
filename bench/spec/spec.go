// Package spec describes a crawl to the contestants, and holds the few chores
// that the peers have in common.
package spec

import (
	"encoding/csv"
	"encoding/json"
	"log"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Parallel is how many requests each contestant may have in flight.
const Parallel = 32

// A contestant finds these in its working directory, and leaves its rows in OutputFile.
const (
	JobFile    = "job.json"
	OutputFile = "out.csv"
)

// A Job is a crawl. A row is the page's URL and then the fields.
type Job struct {
	Shape  string // names the fields as a whole
	Seeds  []string
	Crawl  bool     // follow every link on the host
	Follow Selector // or only these
	Each   Selector // one row for each match, rather than for the page
	Fields []Field
	Extra  string // one more field, as the command's -f takes it, which not every contestant reads
	XPath  bool   // use the selectors' XPath
	Polite bool   // keep trawl's default limits
}

// A Selector is the same choice in both languages.
type Selector struct{ CSS, XPath string }

// A Field is the text, or an attribute, of a selector's first match.
type Field struct {
	Name, Type string
	Selector
	Attr string
}

// Title is the page's title, which trawl has ready-made.
var Title = Field{Name: "title", Type: "text", Selector: Selector{CSS: "title"}}

// Load reads the job in the working directory.
func Load() *Job {
	data, err := os.ReadFile(JobFile)
	Must(err)
	job := new(Job)
	Must(json.Unmarshal(data, job))
	return job
}

// Must ends the contestant on an error.
func Must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Value converts a match's text to the field's type, and back for the output.
func (f *Field) Value(text string, resolve func(string) string) string {
	switch text = strings.TrimSpace(text); f.Type {
	case "url":
		return resolve(text)
	case "int":
		n, err := strconv.Atoi(text)
		Must(err)
		return strconv.Itoa(n)
	case "float":
		n, err := strconv.ParseFloat(strings.TrimPrefix(text, "$"), 64)
		Must(err)
		return strconv.FormatFloat(n, 'f', -1, 64)
	case "bool":
		b, err := strconv.ParseBool(text)
		Must(err)
		return strconv.FormatBool(b)
	case "date":
		t, err := time.Parse(time.RFC3339, text)
		Must(err)
		return t.Format(time.RFC3339)
	}
	return text
}

// An Output is a CSV file that is safe for concurrent use.
type Output struct {
	mu   sync.Mutex
	file *os.File
	csv  *csv.Writer
}

// Create starts the job's output.
func (j *Job) Create() *Output {
	file, err := os.Create(OutputFile)
	Must(err)
	out, header := &Output{file: file, csv: csv.NewWriter(file)}, []string{"url"}
	for _, f := range j.Fields {
		header = append(header, f.Name)
	}
	if j.Extra != "" {
		header = append(header, "extra")
	}
	out.Write(header)
	return out
}

// Write adds a row.
func (o *Output) Write(row []string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	Must(o.csv.Write(row))
}

// Close completes the file.
func (o *Output) Close() {
	o.csv.Flush()
	Must(o.csv.Error())
	Must(o.file.Close())
}
