package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"tap-workday-raas/cmd/internal/testenv"
)

const (
	folderMemory  = 128 * mebibyte
	largeFileRows = 1_000_000
)

// A folder holds files that each repeat a csvBlock.
type folder struct {
	dir         string
	types       []object
	rows, bytes int
}

func (b *bench) writeFiles(s csvBlock, extension string, files, repeats int) (folder, error) {
	d := folder{types: s.types, rows: files * repeats * s.rows, bytes: files * (len(s.header) + repeats*len(s.body))}
	return b.fill(d, extension, files, func(w io.Writer) error { return s.write(w, repeats) })
}

func (b *bench) fill(d folder, extension string, files int, write func(io.Writer) error) (folder, error) {
	d.dir = filepath.Join(b.dir, "drop")
	if err := os.Mkdir(d.dir, 0o700); err != nil {
		return d, err
	}
	// The tap watches a fresh file for a while, in case it is still being written.
	delivered := time.Now().Add(-time.Hour)
	for n := range files {
		path := filepath.Join(d.dir, "part_"+strconv.Itoa(n)+extension)
		file, err := os.Create(path)
		if err == nil {
			err = errors.Join(write(file), file.Close(), os.Chtimes(path, delivered, delivered))
		}
		if err != nil {
			return d, err
		}
	}
	return d, nil
}

// writeWorkers makes one plain file of about some rows.
func (b *bench) writeWorkers(rows int) (folder, error) {
	s, err := b.newCSVBlock(workers, rows)
	if err != nil {
		return folder{}, err
	}
	return b.writeFiles(s, ".csv", 1, rows/s.rows)
}

func (d folder) job(access object) job {
	files := object{"directory": filepath.ToSlash(d.dir), "pattern": "part_*", "mode": "replace", "types": d.types}
	maps.Copy(files, access)
	return job{rows: d.rows, reports: []object{{"report_name": "drop", "files": files}}}
}

func (d folder) line(title string, singer *program, measures ...measure) []result {
	r := rowsResult(title, singer, measures...)
	r.title += ", " + humanize.Bytes(uint64(d.bytes))
	return []result{r}
}

// timeOverSFTP reads a folder from a real sshd, beside OpenSSH's own client.
func (b *bench) timeOverSFTP(runs repeats, d folder) (singer, airbyte, get *program, err error) {
	sshd, err := testenv.StartSSHD(b.ctx)
	if err != nil {
		return nil, nil, nil, err
	}
	defer sshd.Stop()
	key, err := os.ReadFile(sshd.KeyFile)
	if err != nil {
		return nil, nil, nil, err
	}
	j := d.job(object{
		"url":      fmt.Sprintf("sftp://%s:%d", testenv.Host, sshd.Port),
		"username": sshd.User, "private_key": string(key), "host_key": sshd.HostKey,
	})
	singer, airbyte, get = b.singer(j), b.airbyte(j), b.sftpGet(sshd, d)
	return singer, airbyte, get, b.timeAll(runs.warmed(), singer, airbyte, get)
}

func (b *bench) sftpGet(sshd *testenv.SSHD, d folder) *program {
	copied := filepath.Join(b.dir, "copied")
	return &program{
		name: "sftp get", want: d.bytes, count: countBytes,
		prepare: func() ([]string, error) {
			sftp, err := testenv.Find("sftp")
			return []string{
				sftp, "-q", "-r", "-F", "none", "-P", strconv.Itoa(sshd.Port), "-i", sshd.KeyFile,
				"-o", "BatchMode=yes", "-o", "IdentityAgent=none", "-o", "UserKnownHostsFile=" + sshd.KnownHosts,
				fmt.Sprintf("%s@%s:%s", sshd.User, testenv.Host, d.dir), copied,
			}, err
		},
		stored: func() (int, error) { return takeFiles(copied, countBytes) },
	}
}

// takeFiles counts what the files in a folder hold, and removes the folder.
func takeFiles(dir string, count func(io.Reader) (int, error)) (total int, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return 0, err
	}
	for _, entry := range entries {
		file, err := os.Open(filepath.Join(dir, entry.Name()))
		if err != nil {
			return 0, err
		}
		n, err := count(file)
		if err := errors.Join(err, file.Close()); err != nil {
			return 0, err
		}
		total += n
	}
	return total, os.RemoveAll(dir)
}

func versusGet(ours, get *program) measure {
	return timeOf(ours, get, fmt.Sprintf("the time of `sftp get` (%s)", seconds(get.wall)))
}

func localFolder(b *bench) ([]result, error) {
	d, err := b.writeWorkers(b.scaled(headlineRows))
	if err != nil {
		return nil, err
	}
	j := d.job(object{"url": "file://"})
	singer, airbyte := b.singer(j), b.airbyte(j)
	if err := b.timeAll(few.warmed(), singer, airbyte); err != nil {
		return nil, err
	}
	return d.line("typed CSV in a mounted folder", singer, airbyteGap(singer, airbyte)), nil
}

func manySmallFiles(b *bench) ([]result, error) {
	s, err := b.newCSVBlock(workers, 10)
	if err != nil {
		return nil, err
	}
	files := b.scaled(10_000)
	d, err := b.writeFiles(s, ".csv", files, 1)
	if err != nil {
		return nil, err
	}
	return b.withinFolderMemory(humanize.Comma(int64(files))+" files over SFTP", d)
}

func largeCompressedFile(b *bench) ([]result, error) {
	s, err := b.newCSVBlock(identifiers, blockRows)
	if err != nil {
		return nil, err
	}
	s = s.compressed()
	d, err := b.writeFiles(s, ".csv.gz", 1, b.scaled(1<<30)/len(s.body)+1)
	if err != nil {
		return nil, err
	}
	return b.withinFolderMemory("one gzip file over SFTP", d)
}

func (b *bench) withinFolderMemory(title string, d folder) ([]result, error) {
	singer, airbyte, get, err := b.timeOverSFTP(once, d)
	if err != nil {
		return nil, err
	}
	return d.line(title, singer, memory(folderMemory, singer, airbyte), versusGet(singer, get), airbyteGap(singer, airbyte)), nil
}

func largeCSVFile(b *bench) ([]result, error) {
	d, err := b.writeWorkers(b.scaled(largeFileRows))
	if err != nil {
		return nil, err
	}
	return b.compareWithGet("one plain CSV file over SFTP", d)
}

func largeJSONFile(b *bench) ([]result, error) {
	rows := b.scaled(largeFileRows)
	s, err := b.newCSVBlock(workers, rows)
	if err != nil {
		return nil, err
	}
	d := folder{types: s.types, rows: rows, bytes: s.block.size(rows)}
	if d, err = b.fill(d, ".json", 1, func(w io.Writer) error { return s.block.write(w, rows) }); err != nil {
		return nil, err
	}
	return b.compareWithGet("the same rows as plain JSON", d)
}

func (b *bench) compareWithGet(title string, d folder) ([]result, error) {
	singer, airbyte, get, err := b.timeOverSFTP(few, d)
	if err != nil {
		return nil, err
	}
	return d.line(title, singer, memory(folderMemory, singer, airbyte), versusGet(singer, get).atMost(2), airbyteGap(singer, airbyte)), nil
}
