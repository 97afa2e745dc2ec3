package testenv

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// Postgres is a throwaway PostgreSQL server on Host.
type Postgres struct {
	server
	User, Password, Database string
	bin                      string
}

// StartPostgres returns an empty server that is ready for queries.
func StartPostgres(ctx context.Context) (*Postgres, error) {
	initdb, err := Find("initdb", "/usr/lib/postgresql/*/bin")
	if err != nil {
		return nil, err
	}
	// The other programs stand beside the real file, but may not beside a link to it.
	if initdb, err = filepath.EvalSymlinks(initdb); err != nil {
		return nil, err
	}
	s, err := newServer("postgres")
	if err != nil {
		return nil, err
	}
	p := &Postgres{server: s, User: "postgres", Password: rand.Text(), Database: "postgres", bin: filepath.Dir(initdb)}
	if err := p.launch(ctx); err != nil {
		p.Stop()
		return nil, err
	}
	return p, nil
}

func (p *Postgres) launch(ctx context.Context) error {
	if err := os.WriteFile(filepath.Join(p.dir, "password"), []byte(p.Password), 0o644); err != nil {
		return err
	}
	create := exec.CommandContext(ctx, p.program("initdb"), "-D", "data", "-U", p.User,
		"--auth=scram-sha-256", "--pwfile=password", "--encoding=UTF8", "--locale=C", "--no-sync")
	serve := exec.Command(p.program("postgres"), "-D", "data", "-h", Host, "-p", strconv.Itoa(p.Port), "-k", "")
	for _, cmd := range []*exec.Cmd{create, serve} {
		if err := unprivileged(cmd, p.dir); err != nil {
			return err
		}
	}
	if err := run(create); err != nil {
		return err
	}
	return p.start(ctx, serve, func() error {
		_, err := p.Query(ctx, "select 1")
		return err
	})
}

// URL returns the connection string.
func (p *Postgres) URL() string {
	return fmt.Sprintf("postgresql://%s:%s@%s:%d/%s", p.User, p.Password, Host, p.Port, p.Database)
}

// Query runs SQL and returns a line for each row, with "|" between columns.
func (p *Postgres) Query(ctx context.Context, sql string) (string, error) {
	var problem strings.Builder
	psql := exec.CommandContext(ctx, p.program("psql"), "-XAtq", "-v", "ON_ERROR_STOP=1", "-d", p.URL(), "-c", sql)
	psql.Stderr = &problem
	rows, err := psql.Output()
	if err != nil {
		return "", fmt.Errorf("psql: %w\n%s", err, &problem)
	}
	return strings.TrimSpace(string(rows)), nil
}

func (p *Postgres) program(name string) string { return filepath.Join(p.bin, executable(name)) }
