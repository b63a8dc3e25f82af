package sqlite

// Remembered returns what the latest good run kept with [crawl.Remember], by key.
func (l *Ledger) Remembered() map[string]string {
	good := l.last
	if l.run.Good {
		good = l.run
	}
	values := map[string]string{}
	if good != nil {
		for key, r := range good.Tally.Remembered {
			values[key] = r.Value
		}
	}
	return values
}
