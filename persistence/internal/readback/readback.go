// Package readback reads outputs for tests, with other code than wrote them.
package readback

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"database/sql"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"
)

// Rows are items with each value as text.
type Rows = []map[string]string

// Files reads, in order of name, the files that match a pattern and are not
// partial ones.
func Files(pattern string) (all Rows, err error) {
	paths, err := filepath.Glob(pattern)
	for _, path := range paths {
		if !strings.Contains(filepath.Base(path), ".partial.") {
			rows, readErr := File(path)
			all, err = append(all, rows...), errors.Join(err, readErr)
		}
	}
	return all, err
}

// File reads a file by its extension.
func File(path string) (Rows, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Decode(path, data)
}

// Decode reads a file's content by the extension of its name.
func Decode(name string, data []byte) (Rows, error) {
	in, ext := bytes.NewReader(data), filepath.Ext(name)
	unpack := func(r io.Reader, err error) (Rows, error) {
		if err == nil {
			data, err = io.ReadAll(r)
		}
		if err != nil {
			return nil, err
		}
		return Decode(strings.TrimSuffix(name, ext), data)
	}
	switch strings.ToLower(ext) {
	case ".gz":
		return unpack(gzip.NewReader(in))
	case ".zst":
		return unpack(zstd.NewReader(in, zstd.WithDecoderConcurrency(1)))
	case ".zip":
		return archive(in)
	case ".csv", ".tsv":
		r := csv.NewReader(in)
		if strings.EqualFold(ext, ".tsv") {
			r.Comma = '\t'
		}
		return table(r.ReadAll())
	case ".jsonl":
		return objects([]byte("[" + strings.ReplaceAll(strings.TrimSuffix(string(data), "\n"), "\n", ",") + "]"))
	case ".json":
		return objects(data)
	case ".xml":
		return elements(data)
	case ".xlsx":
		return workbook(in)
	case ".parquet":
		return columns(in)
	}
	return nil, fmt.Errorf("cannot read %s", name)
}

func archive(in *bytes.Reader) (all Rows, err error) {
	r, err := zip.NewReader(in, in.Size())
	if err != nil {
		return nil, err
	}
	for _, f := range r.File {
		if !f.FileInfo().IsDir() {
			data, readErr := fs.ReadFile(r, f.Name)
			rows, decodeErr := Decode(f.Name, data)
			all, err = append(all, rows...), errors.Join(err, readErr, decodeErr)
		}
	}
	return all, err
}

func table(lines [][]string, err error) (Rows, error) {
	var rows Rows
	for i := 1; i < len(lines); i++ {
		r := map[string]string{}
		for j, cell := range lines[i] {
			r[lines[0][j]] = cell
		}
		rows = append(rows, r)
	}
	return rows, err
}

func objects(data []byte) (rows Rows, err error) {
	var items []map[string]json.RawMessage
	err = json.Unmarshal(data, &items)
	for _, item := range items {
		r := map[string]string{}
		for name, raw := range item {
			var s string
			if json.Unmarshal(raw, &s) != nil {
				s = string(raw)
			}
			r[name] = s
		}
		rows = append(rows, r)
	}
	return rows, err
}

func elements(data []byte) (rows Rows, err error) {
	var doc struct {
		Items []struct {
			Fields []struct {
				XMLName xml.Name
				Name    *string `xml:"name,attr"`
				Text    string  `xml:",chardata"`
			} `xml:",any"`
		} `xml:"item"`
	}
	err = xml.Unmarshal(data, &doc)
	for _, item := range doc.Items {
		r := map[string]string{}
		for _, f := range item.Fields {
			if f.Name == nil {
				f.Name = &f.XMLName.Local
			}
			r[*f.Name] = f.Text
		}
		rows = append(rows, r)
	}
	return rows, err
}

func workbook(in io.Reader) (all Rows, err error) {
	book, err := excelize.OpenReader(in)
	if err != nil {
		return nil, err
	}
	defer book.Close()
	for _, sheet := range book.GetSheetList() {
		rows, sheetErr := table(book.GetRows(sheet))
		all, err = append(all, rows...), errors.Join(err, sheetErr)
	}
	return all, err
}

func columns(in *bytes.Reader) (rows Rows, err error) {
	file, err := parquet.OpenFile(in, in.Size())
	if err != nil {
		return nil, err
	}
	reader, fields := parquet.NewReader(file), file.Schema().Fields()
	defer reader.Close()
	for range file.NumRows() {
		values := make([]parquet.Row, 1)
		if n, err := reader.ReadRows(values); n == 0 {
			return nil, err
		}
		r := map[string]string{}
		for i, v := range values[0] {
			switch name, typ := fields[i].Name(), fields[i].Type().String(); {
			case v.IsNull():
			case typ == "DATE":
				r[name] = time.Unix(int64(v.Int32())*86400, 0).UTC().Format(time.DateOnly)
			case strings.HasPrefix(typ, "TIMESTAMP"):
				r[name] = time.UnixMicro(v.Int64()).UTC().Format(time.RFC3339Nano)
			default:
				r[name] = v.String()
			}
		}
		rows = append(rows, r)
	}
	return rows, nil
}

// Query returns a query's rows, without their nulls.
func Query(db *sql.DB, query string) (rows Rows, err error) {
	result, err := db.Query(query)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	names, err := result.Columns()
	for err == nil && result.Next() {
		cells := make([]any, len(names))
		for i := range cells {
			cells[i] = new(any)
		}
		err = result.Scan(cells...)
		r := map[string]string{}
		for i, cell := range cells {
			switch v := (*cell.(*any)).(type) {
			case nil:
			case time.Time:
				r[names[i]] = v.UTC().Format(time.RFC3339Nano)
			case []byte:
				r[names[i]] = string(v)
			default:
				r[names[i]] = fmt.Sprint(v)
			}
		}
		rows = append(rows, r)
	}
	return rows, errors.Join(err, result.Err())
}
