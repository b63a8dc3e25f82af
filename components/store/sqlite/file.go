package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	lib "modernc.org/sqlite/lib"
)

const (
	applicationID = 0x7472776c // "trwl"
	// formatVersion covers the schema and every encoding in its blobs, those
	// of packages store and codec included.
	formatVersion = 2
)

// schema makes the tables that a store lacks, so a new table needs no other
// migration. docs/store.md says what they hold. Every column named data holds a
// blob from packBlob.
const schema = `
CREATE TABLE IF NOT EXISTS runs (id INTEGER PRIMARY KEY, data BLOB);
CREATE TABLE IF NOT EXISTS log (id INTEGER PRIMARY KEY, at INT, pages INT, items INT, bytes INT, faults INT, data BLOB);
CREATE TABLE IF NOT EXISTS items (run INT, upto INT, data BLOB, UNIQUE (run, upto));
CREATE TABLE IF NOT EXISTS queue (id INTEGER PRIMARY KEY, host TEXT, priority INT, depth INT, done INT, data BLOB);
CREATE INDEX IF NOT EXISTS queue_order ON queue (host, priority DESC, depth);
CREATE TABLE IF NOT EXISTS hosts (turn INTEGER PRIMARY KEY, name TEXT UNIQUE, not_before INT);
CREATE TABLE IF NOT EXISTS sites (name TEXT PRIMARY KEY, spent INT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS seen (hash BLOB PRIMARY KEY, mark INT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS seen_recent (id INTEGER PRIMARY KEY, data BLOB);
CREATE TABLE IF NOT EXISTS seen_filter (id INTEGER PRIMARY KEY, data BLOB);
CREATE TABLE IF NOT EXISTS memos (id INTEGER PRIMARY KEY, data BLOB);
CREATE TABLE IF NOT EXISTS memo_index (hash INTEGER PRIMARY KEY, id INT);
CREATE TABLE IF NOT EXISTS last_log (id INTEGER PRIMARY KEY, data BLOB);
CREATE TABLE IF NOT EXISTS notes (id INTEGER PRIMARY KEY, run INT, data BLOB);
`

var errNoRun = errors.New("it holds no run; run the job first")

// openToWrite opens a store, or creates it, and locks it until it is closed.
// It writes nothing to a file that it refuses.
func openToWrite(ctx context.Context, path string) *db {
	if err := create(path); err != nil {
		return failedDB(path, err)
	}
	d := connect(path, "mode=rw")
	// With an exclusive lock, SQLite keeps the write-ahead log's index in memory,
	// not in a third file.
	d.script(`PRAGMA locking_mode=EXCLUSIVE`)
	d.script(`PRAGMA synchronous=FULL; PRAGMA fullfsync=ON; PRAGMA cache_size=-4096; PRAGMA journal_size_limit=16777216`)
	format := d.identify()
	if format == noFormat {
		// An empty file needs no rollback journal on its way to a write-ahead log.
		d.script(`PRAGMA journal_mode=OFF; PRAGMA journal_mode=WAL`)
	} else {
		d.verify()
	}
	// These are committed with the run that is opened, or not at all.
	d.begin()
	d.script(fmt.Sprintf(`PRAGMA application_id=%d; PRAGMA user_version=%d; %s`, applicationID, formatVersion, schema))
	if format == 1 {
		d.migrateFormat1(ctx)
	}
	return d
}

// create makes an empty private file, unless there is a file. It never opens
// one that exists: on Unix, closing that would drop this process's locks on it.
func create(path string) error {
	if _, err := inspect(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	return f.Close()
}

// inspect refuses what SQLite would mistake for an empty database.
func inspect(path string) (fs.FileInfo, error) {
	const smallestDatabase = 512
	info, err := os.Stat(path)
	if err == nil && (!info.Mode().IsRegular() || info.Size() > 0 && info.Size() < smallestDatabase) {
		err = errForeign
	}
	return info, err
}

// openToRead opens a store that no crawl is using.
func openToRead(path string) *db {
	info, err := inspect(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w; name the store that a crawl has written", fs.ErrNotExist)
	}
	if err != nil {
		return failedDB(path, err)
	}
	// Prefer a connection that may write: only that can recover the write-ahead
	// log of a crawl that was killed, and remove its own side files. A read-only
	// file with no such log cannot change, so it is opened as immutable.
	_, err = os.Stat(path + "-wal")
	hasLog := !errors.Is(err, fs.ErrNotExist)
	if hasLog || info.Mode().Perm()&0o200 != 0 {
		// Another reader locks the file for a moment as it comes and goes.
		d := requireStore(connect(path, "mode=rw&_pragma=busy_timeout(250)"))
		code := codeOf(d.err) & 0xff
		readOnly := code == lib.SQLITE_CANTOPEN || code == lib.SQLITE_READONLY
		if hasLog || !readOnly {
			return d
		}
		d.close()
	}
	return requireStore(connect(path, "mode=ro&immutable=1"))
}

func requireStore(d *db) *db {
	if d.identify() == noFormat {
		d.fail(errNoRun)
	}
	return d
}

func failedDB(path string, err error) *db {
	d := &db{path: path}
	d.fail(err)
	return d
}

// noFormat is the format of a file that holds no store.
const noFormat = 0

// identify returns the format of the file's store. Anything but a store that
// can be read, or an empty file, is an error.
func (d *db) identify() int {
	var id, version, changes int
	d.query(`PRAGMA application_id`).first(&id)
	d.query(`PRAGMA user_version`).first(&version)
	d.query(`PRAGMA schema_version`).first(&changes)
	switch {
	case id == 0 && version == 0 && changes == 0:
	case id != applicationID:
		d.fail(errForeign)
	case version > formatVersion:
		d.fail(fmt.Errorf("the file has format %d, from a newer trawl, and this one reads format %d; upgrade, or name another file", version, formatVersion))
	case version < 1:
		d.fail(errDamaged)
	}
	return version
}

// verify reads the whole file, so that damage is found before a run writes to it.
func (d *db) verify() {
	var verdict string
	d.query(`PRAGMA quick_check(1)`).first(&verdict)
	if verdict != "ok" {
		d.fail(errDamaged)
	}
	var tables []string
	var name string
	for range d.query(`SELECT t.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE c.name = 'data'`).into(&name) {
		tables = append(tables, name)
	}
	for _, table := range tables {
		var data sql.RawBytes
		for range d.query(`SELECT data FROM ` + table).into(&data) {
			d.checkBlob(data)
		}
	}
}
