package naming

import "strconv"

// Columns gives each column of a row a name of its own. It starts as Columns{}.
type Columns map[string]int

// Next names the next column: by its header, with a number if that is taken, or
// by its place if the header is empty.
func (uses Columns) Next(header string) string {
	if header == "" {
		header = "column_" + strconv.Itoa(len(uses)+1)
	}
	name := header
	for uses[name] > 0 {
		uses[header]++
		name = header + "_" + strconv.Itoa(uses[header])
	}
	uses[name]++
	return name
}
