// Package workdaytest is a simulated Workday tenant: an HTTP server on loopback
// that serves reports, their schemas and OAuth tokens. Tests, the demo and the
// benchmark all run against it.
//
// Start with [Start] and a [Report] of your own, or with a ready [Company]:
//
//	tenant, err := workdaytest.Start(workdaytest.Report{
//		Name:    "Workers",
//		Columns: []workdaytest.Column{{Name: "ID"}, {Name: "Updated", Type: workdaytest.DateTime}},
//		Prompts: workdaytest.Range("From", "To", workdaytest.DateTime, "Updated"),
//		Rows:    []workdaytest.Row{{"ID": "E1", "Updated": time.Now()}},
//	})
//	...
//	defer tenant.Close()
//	tenant.Set(func(s *workdaytest.Settings) { s.Gzip = true })
//	tenant.Inject(workdaytest.Data, "Workers", workdaytest.Throttle(0), workdaytest.Cut(20, workdaytest.Reset))
//	url := tenant.ReportURL("Workers") // sign in with Username and Password
//
// Where public evidence does not show what Workday does, [Settings] has a
// switch. What a report's author may build is in [Prompt], [Column] and [Report],
// and effective dating in [Timeline].
//
// Every method of [Tenant] is safe to call at any time, also from a hook, and
// a response shows its report as it was at one moment. The package imports
// nothing of the tap, so that the two cannot share a bug.
package workdaytest
