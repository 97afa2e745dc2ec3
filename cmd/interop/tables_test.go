//go:build interop

package interop

import (
	"strconv"
	"strings"

	"tap-workday-raas/cmd/internal/testenv"
)

// usePostgres gives the shell a database of its own, which libpq's variables name.
func (d *shell) usePostgres() {
	d.t.Helper()
	database := strings.ToLower(d.t.Name())
	_, err := postgres.Query(d.t.Context(), "create database "+database)
	check(d.t, err)
	d.export("PGHOST", testenv.Host)
	d.export("PGPORT", strconv.Itoa(postgres.Port))
	d.export("PGUSER", postgres.User)
	d.export("PGPASSWORD", postgres.Password)
	d.export("PGDATABASE", database)
}

// psql returns a line for each row, with "|" between columns and nothing for null.
func (d *shell) psql(sql string) string {
	d.t.Helper()
	return d.sh(`psql -XAtq -v ON_ERROR_STOP=1 -c "$1"`, sql)
}

func (d *shell) inPostgres(sql, want string) {
	d.t.Helper()
	d.equal(sql, d.psql(sql), want)
}

const queryDuckDB = `
import duckdb, sys
db = duckdb.connect("warehouse.duckdb", read_only=True, config={"autoinstall_known_extensions": False})
for row in db.sql(f"select coalesce(columns(*)::text, '') from ({sys.argv[1]})").fetchall():
    print(*row, sep="|")`

// inDuckDB is inPostgres for the shell's warehouse.duckdb.
func (d *shell) inDuckDB(sql, want string) {
	d.t.Helper()
	d.equal(sql, d.sh(`python -c "$1" "$2"`, queryDuckDB, sql), want)
}
