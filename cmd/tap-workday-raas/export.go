package main

import (
	"context"
	"slices"
	"strings"

	"tap-workday-raas/tap"
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/sink/file"
)

type exportCommand struct {
	Reports []string `arg:"" optional:"" name:"report" sep:"none" help:"A report's name, or its web service URL. Unless given, every report of the config."`
	Output  string   `short:"o" placeholder:"PATH" help:"A file, whose extension picks the format, or a folder; the current one unless given."`
	Format  string   `placeholder:"FORMAT" help:"For a folder: parquet (the default), xlsx or jsonl."`
	Config  []string `short:"c" sep:"none" placeholder:"FILE" help:"The config, or ENV for the TAP_WORKDAY_RAAS_* variables. Unless given, config.json and then ENV."`

	AllowEmpty bool     `help:"Write a file for a report that has no rows, as min_rows: 0 does."`
	Resync     []string `placeholder:"NAME" help:"Accept what an error offers this flag for."`
}

func (exportCommand) Help() string {
	return `Reads each report whole, with every check, hash and exclusion, and keeps no state. A file appears whole or not at all, and only you can read it.

A URL needs no config. The login comes from TAP_WORKDAY_RAAS_USERNAME and TAP_WORKDAY_RAAS_PASSWORD, or the variables of OAuth, and a terminal is asked for what is missing.

	tap-workday-raas export workers -o workers.parquet
	tap-workday-raas export -o exports --format xlsx
	tap-workday-raas export "$URL" -o workers.xlsx`
}

func (e exportCommand) Run(ctx context.Context, c *console) error {
	to, err := file.NewDestination(e.Output, e.Format)
	if err != nil {
		return err
	}
	job := tap.Job{Select: e.Reports, Resync: e.Resync}
	if slices.ContainsFunc(e.Reports, func(report string) bool { return strings.Contains(report, "://") }) {
		if err := e.configureURL(ctx, c); err != nil {
			return err
		}
		e.Config, job.Select = []string{config.EnvSource}, nil
	} else if len(e.Config) == 0 {
		e.Config = config.DefaultSources()
	}
	engine, err := c.open(ctx, e.Config)
	if err != nil {
		return err
	}
	var names []string
	for i, report := range engine.Config().Reports {
		if names = append(names, report.Name); e.AllowEmpty && report.MinRows == nil {
			engine.Config().Reports[i].MinRows = new(int64)
		}
	}
	if err := to.Check(names, job.Select); err != nil {
		return err
	}
	c.stopOnSignal()
	defer c.log.Summarize()
	return engine.Export(ctx, job, file.NewSink(to))
}
