// Package output picks a persister by the name of its target, as the command's
// -o flag does. It links every format and database.
package output

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/persistence"
	"github.com/trawl/trawl/persistence/parquet"
	"github.com/trawl/trawl/persistence/postgres"
	"github.com/trawl/trawl/persistence/s3"
	"github.com/trawl/trawl/persistence/sqldb"
	"github.com/trawl/trawl/persistence/sqlite"
	"github.com/trawl/trawl/persistence/xlsx"
)

// Options adjust the targets that they apply to, and are ignored by others.
type Options struct {
	Stdout io.Writer // where "-" goes: os.Stdout when nil
	Table  string    // a database's table: "items" when empty
	Key    []string  // the fields by which a database's rows are updated
	Batch  int       // the items in a file named by {batch}: 10,000 when zero
	CSV    persistence.CSVOptions
	// Formats adds file formats, or replaces built-in ones. A key is one
	// extension with its dot, in any letter case, such as ".yaml".
	Formats map[string]persistence.Format
}

// New returns the persister for a target, which is one of:
//
//	items.csv             a file, by its extension in any letter case
//	items.jsonl.gz        the same, compressed: .gz, .zst or .zip
//	out/{site}.csv        many files; see [persistence.Files]
//	docs.zip/{path}.md    many files in one archive
//	sites.zip             short for sites.zip/{site}.csv
//	s3://bucket/items.csv any of those in a bucket; see [s3.New]
//	items.db              an SQLite database
//	postgres://host/db    a PostgreSQL database
//	-                     JSON Lines on standard output; so is /dev/stdout
//
// The persister's Check reports a target that is none of these.
func New[U any](target string, opts *Options) components.Persister[U] {
	var o Options
	if opts != nil {
		o = *opts
	}
	table := &sqldb.Options{Table: o.Table, Key: o.Key}
	scheme, rest, isURL := strings.Cut(target, "://")
	inBucket := isURL && strings.EqualFold(scheme, "s3")
	if isURL && !inBucket {
		if strings.EqualFold(scheme, "postgres") || strings.EqualFold(scheme, "postgresql") {
			return postgres.New[U](target, table)
		}
		// The rest may hold a password.
		return refused[U]{fmt.Errorf("cannot write to a URL that begins with %q; give a file's name, or an s3:// or postgres:// URL", scheme+"://")}
	}
	ext, compression := extension(target)
	many := strings.Contains(target, "{")
	if err := o.checkFormats(); err != nil {
		return refused[U]{err}
	}
	format := o.format(ext)
	known := format != nil
	switch {
	case inBucket && (known || !strings.Contains(strings.TrimSuffix(rest, "/"), "/")): // it refuses a URL with no key
		return s3.New[U](target, format, &s3.Options{Batch: o.Batch})
	case target == "-" || target == "/dev/stdout":
		return persistence.Writer[U](cmp.Or[io.Writer](o.Stdout, os.Stdout), persistence.AsJSONLines())
	case target == "/dev/null" || target == "/dev/stderr" || strings.HasPrefix(target, "/dev/fd/"):
		return persistence.JSONLines[U](target)
	case !known && (ext == ".db" || ext == ".sqlite" || ext == ".sqlite3"):
		if inBucket {
			return refused[U]{errors.New("a database cannot be written to S3; give a file format, such as .parquet")}
		}
		if many || compression != "" {
			return refused[U]{fmt.Errorf("cannot write %s: a database can be neither compressed nor named by a template", target)}
		}
		return sqlite.New[U](target, table)
	case known && many:
		return persistence.Files[U](target, format, &persistence.FilesOptions{Batch: o.Batch})
	case known:
		return persistence.File[U](target, format)
	case compression == ".zip" && !many:
		return New[U](target+"/{site}.csv", opts)
	case strings.ContainsAny(target, "@="): // a mistyped address may hold a password
		return refused[U]{errors.New("cannot tell the format of the output; give a file's name with an extension, or a postgres:// URL")}
	}
	return refused[U]{fmt.Errorf("cannot tell the format of %q; end its name in .csv, .tsv, .json, .jsonl, .xml, "+
		".xlsx, .parquet, .md, .txt or .html (then perhaps .gz, .zst or .zip), or in .db or .sqlite", target)}
}

// ContentField returns the field whose text alone a target holds: "markdown"
// for .md, "text" for .txt and "html" for .html. For others it is empty.
func ContentField(target string) string {
	switch ext, _ := extension(target); ext {
	case ".md", ".markdown":
		return "markdown"
	case ".txt":
		return "text"
	case ".html", ".htm":
		return "html"
	}
	return ""
}

// extension returns the parts of [persistence.SplitExt] in lower case.
func extension(target string) (ext, compression string) {
	_, ext, compression = persistence.SplitExt(strings.ToLower(target))
	return ext, compression
}

func (o Options) checkFormats() error {
	seen := map[string]bool{}
	for key, format := range o.Formats {
		ext, _ := extension(key)
		switch {
		case len(ext) < 2 || !strings.EqualFold(ext, key):
			return fmt.Errorf(`Options.Formats: %q is not a format's extension, such as ".yaml"`, key)
		case components.IsNil(format):
			return fmt.Errorf("Options.Formats: the format of %q is nil", key)
		case seen[ext]:
			return fmt.Errorf("Options.Formats: %q is given twice, in different letter case", ext)
		}
		seen[ext] = true
	}
	return nil
}

// format returns the format for an extension, or nil.
func (o Options) format(ext string) persistence.Format {
	for key, format := range o.Formats {
		if strings.EqualFold(key, ext) {
			return format
		}
	}
	switch ext {
	case ".csv":
		return persistence.AsCSV(&o.CSV)
	case ".tsv":
		o.CSV.Separator = '\t'
		return persistence.AsCSV(&o.CSV)
	case ".json":
		return persistence.AsJSON()
	case ".jsonl", ".ndjson", ".jl":
		return persistence.AsJSONLines()
	case ".xml":
		return persistence.AsXML()
	case ".xlsx":
		return xlsx.AsXLSX()
	case ".parquet":
		return parquet.AsParquet()
	}
	if field := ContentField(ext); field != "" {
		return persistence.AsText(field)
	}
	return nil
}

// refused is the persister of a bad target.
type refused[U any] struct{ err error }

func (r refused[U]) Check() error                       { return r.err }
func (r refused[U]) Persist(context.Context, []U) error { return r.err }
