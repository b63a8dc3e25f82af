package contest

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"
)

// readRows returns a CSV file's rows, sorted. White space is left out, since
// trawl folds it and the peers do not. So are rows with nothing but a URL, which
// parser.Struct does not make, and the job's extra field, which follows the first
// columns; but a file that has that field must fill it in most rows.
func readRows(path string, columns int) (rows []string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	lacking := 0
	for r := csv.NewReader(file); ; {
		cells, err := r.Read()
		if errors.Is(err, io.EOF) {
			if 2*lacking > len(rows) {
				return nil, fmt.Errorf("%d of %d rows lack the extra field", lacking, len(rows))
			}
			slices.Sort(rows)
			return rows, nil
		} else if err != nil {
			return nil, err
		}
		if len(cells) > columns && cells[columns] == "" {
			lacking++
		}
		cells = cells[:columns]
		if strings.Join(cells[1:], "") != "" {
			rows = append(rows, strings.Join(strings.FieldsFunc(strings.Join(cells, "|"), isBlank), ""))
		}
	}
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' }

// Agree reports how two sorted lists of rows differ.
func Agree(want, got []string) error {
	if slices.Equal(want, got) {
		return nil
	}
	i := 0
	for i < min(len(want), len(got)) && want[i] == got[i] {
		i++
	}
	return fmt.Errorf("%d rows against %d; the first difference is %q against %q",
		len(got), len(want), got[i:min(i+1, len(got))], want[i:min(i+1, len(want))])
}
