package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"tap-workday-raas/cmd/internal/testenv"
	"tap-workday-raas/tap/workdaytest"
)

const (
	pythonTap = "tap-workday-raas==1.0.3"
	// The tap needs ijson's C parser, and the version it pins has no wheel for a current Python.
	pythonParser = "ijson==3.6.0"

	defaultConcurrency = 8
)

// command is a program that needs no preparing.
func command(name string, count func(io.Reader) (int, error), want int, argv ...string) *program {
	return &program{name: name, count: count, want: want, prepare: func() ([]string, error) { return argv, nil }}
}

// singer is this tap, run as Meltano runs it.
func (b *bench) singer(j job) *program {
	return &program{name: "Singer", want: j.rows, count: countRecords, prepare: func() ([]string, error) {
		return b.singerCommand(b.tap, j)
	}}
}

// python is singer-io's tap.
func (b *bench) python(j job) *program {
	return &program{name: "Python tap", want: j.rows, count: countRecords, env: j.pythonEnv(), prepare: func() ([]string, error) {
		executable, err := b.pythonTap()
		if err != nil {
			return nil, err
		}
		return b.singerCommand(executable, j)
	}}
}

func (b *bench) pythonTap() (string, error) {
	venv, err := testenv.InstallOverriding(b.ctx, []string{pythonParser}, pythonTap)
	return venv.Program("tap-workday-raas"), err
}

func (j job) pythonEnv() []string { return []string{"REQUESTS_CA_BUNDLE=" + j.caFile} }

// singerCommand discovers and selects, and returns the command for the sync.
func (b *bench) singerCommand(executable string, j job) ([]string, error) {
	config, err := b.saveJSON("config.json", j.config())
	if err != nil {
		return nil, err
	}
	discovered, err := b.output(j.pythonEnv(), executable, "--config", config, "--discover")
	if err != nil {
		return nil, err
	}
	var streams []object
	for _, stream := range gjson.GetBytes(discovered, "streams").Array() {
		var metadata []any
		for _, entry := range stream.Get("metadata").Array() {
			marks := fields(entry.Get("metadata"))
			marks["selected"] = !slices.Contains(j.deselected, entry.Get("breadcrumb.1").Str)
			metadata = append(metadata, object{"breadcrumb": entry.Get("breadcrumb").Value(), "metadata": marks})
		}
		selected := fields(stream)
		selected["metadata"] = metadata
		streams = append(streams, selected)
	}
	catalog, err := b.saveJSON("catalog.json", object{"streams": streams})
	return []string{executable, "--config", config, "--catalog", catalog}, err
}

// airbyte is this tap, run as the Airbyte platform runs it.
func (b *bench) airbyte(j job) *program {
	return &program{name: "Airbyte", want: j.rows, count: countRecords, prepare: func() ([]string, error) {
		config, err := b.saveJSON("config.json", j.config())
		if err != nil {
			return nil, err
		}
		discovered, err := b.output(nil, b.tap, "discover", "--config", config)
		if err != nil {
			return nil, err
		}
		var streams []object
		for _, stream := range gjson.GetBytes(discovered, airbyteStreams).Array() {
			streams = append(streams, configured(stream, j.deselected))
		}
		catalog, err := b.saveJSON("catalog.json", object{"streams": streams})
		return []string{b.tap, "read", "--config", config, "--catalog", catalog}, err
	}}
}

const airbyteStreams = `..#(type=="CATALOG").catalog.streams`

func configured(stream gjson.Result, deselected []string) object {
	properties := fields(stream.Get("json_schema.properties"))
	for _, name := range deselected {
		delete(properties, name)
	}
	entry := object{
		"stream":      object{"name": stream.Get("name").Str, "json_schema": object{"type": "object", "properties": properties}},
		"primary_key": stream.Get("source_defined_primary_key").Value(),
		"sync_mode":   "full_refresh", "destination_sync_mode": "overwrite",
	}
	if stream.Get("source_defined_cursor").Bool() {
		entry["sync_mode"], entry["destination_sync_mode"] = "incremental", "append_dedup"
	}
	return entry
}

// fields opens one level of an object, and leaves its values as they were written.
func fields(value gjson.Result) object {
	opened := object{}
	for name, field := range value.Map() {
		opened[name] = json.RawMessage(field.Raw)
	}
	return opened
}

// curl fetches the tenant's reports, as many at once as the tap does.
func (s *tenant) curl(query string) *program {
	want := len(s.names) * s.block.size(s.rows)
	return &program{name: "curl", want: want, count: countBytes, prepare: func() ([]string, error) {
		curl, err := testenv.Find("curl")
		argv := []string{
			curl, "--disable", "--no-progress-meter", "--fail", "--compressed",
			"--user", workdaytest.Username + ":" + workdaytest.Password,
		}
		if s.tls {
			argv = append(argv, "--cacert", s.caFile)
		}
		if len(s.names) > 1 {
			atOnce := max(s.concurrency, defaultConcurrency)
			argv = append(argv, "--parallel", "--parallel-immediate", "--parallel-max", strconv.Itoa(atOnce))
		}
		for _, name := range s.names {
			argv = append(argv, s.ReportURL(name)+"?"+query)
		}
		return argv, err
	}}
}

func (b *bench) saveJSON(name string, value any) (string, error) {
	text, err := json.Marshal(value)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return b.save(name, text)
}

// save writes a new file in the scenario's folder, and returns its path.
func (b *bench) save(name string, content []byte) (string, error) {
	file, err := os.CreateTemp(b.dir, "*-"+name)
	if err != nil {
		return "", err
	}
	_, err = file.Write(content)
	return file.Name(), errors.Join(err, file.Close())
}
