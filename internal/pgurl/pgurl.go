// Package pgurl reads PostgreSQL's URLs, and speaks of them without their passwords.
package pgurl

import (
	"cmp"
	"errors"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/trawl/trawl/internal/lazy"
)

var parameter = lazy.Regexp(`[?&][a-z_]+=[^&]*`)

// Parse returns errors that repeat nothing of the URL. In a malformed one,
// there is no telling which part is the password.
func Parse(url string) (*pgxpool.Config, error) {
	bad := errors.New("the URL is not valid; write postgres://USER:PASSWORD@HOST:PORT/DATABASE, " +
		"with any @ / ? # or % in the password percent-encoded, and check the files and options that it names")
	scheme, rest, _ := strings.Cut(url, "://")
	if scheme = strings.ToLower(scheme); scheme != "postgres" && scheme != "postgresql" {
		return nil, bad
	}
	// An @ may stand in a parameter's value. Anywhere else after the host, it ends
	// a password with a raw /, ? or #.
	end := strings.IndexAny(rest+"/", "/?#")
	authority, tail := rest[:end], rest[end:]
	if strings.Count(authority, "@") > 1 || strings.Contains(parameter().ReplaceAllString(tail, ""), "@") {
		return nil, bad
	}
	rest = authority + strings.ReplaceAll(tail, "@", "%40")
	config, err := pgxpool.ParseConfig(scheme + "://" + rest)
	if err != nil {
		return nil, bad
	}
	conn := config.ConnConfig
	conn.ConnectTimeout = cmp.Or(conn.ConnectTimeout, 30*time.Second)
	conn.RuntimeParams["client_encoding"] = "UTF8"
	return config, nil
}

// Name returns the URL of a server and database, for messages.
func Name(config *pgx.ConnConfig) string {
	return "postgres://" + net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port))) + "/" + config.Database
}

// A ConnectError is the driver's, which has a line for each attempt, as one
// line that gives each reason once. An address is tried with TLS and without.
type ConnectError struct{ Err error }

func (e ConnectError) Unwrap() error { return e.Err }

func (e ConnectError) Error() string {
	lines := strings.Split(e.Err.Error(), "\n\t")
	return strings.TrimSpace(lines[0] + " " + strings.Join(slices.Compact(lines[1:]), "; "))
}
