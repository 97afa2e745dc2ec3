package tap

import (
	"context"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/source"
	"tap-workday-raas/tap/source/files"
	"tap-workday-raas/tap/source/raas"
)

// connector picks a report's source. No other code knows which sources there are.
func (r *run) connector(report config.Report) source.Connector {
	cfg := r.cfg
	switch {
	case report.Files != nil:
		return files.New(report, files.Settings{
			Concurrency: cfg.Concurrency, IdleTimeout: cfg.IdleTimeout.Duration, Environment: cfg.Environment, Zone: cfg.Timezone.Location,
			Rules: rules(cfg, report), Reports: cfg.Reports, Accounts: &r.logins, Workday: r.client,
		})
	case report.URL.Base != "":
		return raas.New(report, raas.Settings{
			Client: r.client, Login: cfg.Login, Concurrency: cfg.Concurrency, Zone: cfg.Timezone.Location, EndDate: cfg.EndDate,
			From: r.job.From, To: r.job.To, HashKey: cfg.HashKey, Started: r.started, Now: r.options.Now,
		})
	}
	return source.Connector{Open: func(context.Context, source.Input) (source.Source, error) {
		return nil, fault.Catalog.Errorf("the catalog selects this stream, but the config has no such report")
	}}
}
