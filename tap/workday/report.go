package workday

import (
	"context"
	"errors"
	"io"
	"time"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/fetch"
	"tap-workday-raas/tap/format/json"
	"tap-workday-raas/tap/workday/xsd"
)

// Report is one report at the tenant. Its requests go through a fetcher, which retries them.
type Report struct {
	client  *Client
	url     config.ReportURL
	fetcher *fetch.Fetcher
}

// Report makes no request.
func (c *Client) Report(url config.ReportURL, fetcher *fetch.Fetcher) Report {
	return Report{c, url, fetcher}
}

// Columns lists the report's columns, with the tenant's clock if it told that. It runs no report.
func (r Report) Columns(ctx context.Context) ([]catalog.Column, time.Time, error) {
	definition, clock, err := r.definition(ctx, false, fetch.Usual)
	return definition.Columns, clock, err
}

// Prompts lists the report's prompts, from its full schema.
func (r Report) Prompts(ctx context.Context) ([]catalog.Prompt, error) {
	definition, _, err := r.definition(ctx, true, fetch.Usual)
	return definition.Prompts, err
}

// PromptsIfListed is Prompts for a caller that can do without. It fails only as every other request would.
func (r Report) PromptsIfListed(ctx context.Context) ([]catalog.Prompt, error) {
	definition, _, err := r.definition(ctx, true, fetch.Few)
	for _, fatal := range []error{context.Canceled, fault.Login, fault.TokenNotSaved, fault.Maintenance, fault.Throttled} {
		if errors.Is(err, fatal) {
			return nil, err
		}
	}
	return definition.Prompts, nil
}

func (r Report) definition(ctx context.Context, full bool, limits fetch.Tries) (xsd.Definition, time.Time, error) {
	var schema Schema
	err := r.fetcher.Lookup(ctx, limits, func() (err error) {
		schema, err = r.client.Schema(ctx, r.url, full)
		return err
	})
	if err != nil {
		return xsd.Definition{}, time.Time{}, err
	}
	definition, err := xsd.Parse(schema.XSD)
	return definition, schema.Date, err
}

// Part is one request for the rows.
func (r Report) Part(prompts []config.Prompt) fetch.Part {
	return fetch.Part{
		Open:   func(ctx context.Context) (io.ReadCloser, error) { return r.client.Open(ctx, r.url, prompts) },
		Format: json.Read,
		Tries:  fetch.Usual,
	}
}
