package main

import (
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	wd "tap-workday-raas/tap/workdaytest"
)

type tenantKey struct{}

func storyReports() []wd.Report {
	longAgo := time.Date(2024, 1, 31, 23, 30, 0, 0, wd.Pacific())
	workers := wd.Report{
		Name: "Workers",
		Columns: []wd.Column{
			{Name: "ID"}, {Name: "Name"}, {Name: "Salary", Type: wd.Decimal}, {Name: "Updated", Type: wd.DateTime},
		},
		Prompts: wd.Range("From", "To", wd.DateTime, "Updated"),
		Rows: []wd.Row{
			{"ID": "001", "Name": "Zoë Wójcik", "Salary": "9007199254740993.01", "Updated": longAgo},
			{"ID": "002", "Name": "佐藤 花子", "Salary": "61000.50", "Updated": longAgo},
			{"ID": "003", "Name": "Sam Okafor", "Updated": longAgo},
		},
	}
	return []wd.Report{workers, {
		Name:    "Cost_Centers",
		Columns: []wd.Column{{Name: "Code"}, {Name: "Active", Type: wd.Boolean}},
		Rows:    []wd.Row{{"Code": "CC1", "Active": true}, {"Code": "CC2", "Active": false}},
	}}
}

// startTenant gives a story its own tenant, and fills in the variables in its JSON files.
func startTenant(env *testscript.Env) error {
	tenant, err := wd.Start(storyReports()...)
	if err != nil {
		return err
	}
	env.Defer(tenant.Close)
	env.Values[tenantKey{}] = tenant
	env.Setenv("WORKERS", tenant.ReportURL("Workers"))
	env.Setenv("COST_CENTERS", tenant.ReportURL("Cost_Centers"))
	env.Setenv("USER_NAME", wd.Username)
	env.Setenv("PASSWORD", wd.Password)
	env.Setenv("LOGIN", `"username": "`+wd.Username+`", "password": "`+wd.Password+`"`)
	env.Setenv("OAUTH", `"client_id": "`+wd.ClientID+`", "client_secret": "`+wd.ClientSecret+`", "refresh_token": "`+wd.RefreshToken+`"`)

	files, err := filepath.Glob(filepath.Join(env.WorkDir, "*.json"))
	if err != nil {
		return err
	}
	for _, file := range files {
		template, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		if err := os.WriteFile(file, []byte(os.Expand(string(template), env.Getenv)), 0o600); err != nil {
			return err
		}
	}
	return nil
}

func tenantOf(ts *testscript.TestScript) *wd.Tenant { return ts.Value(tenantKey{}).(*wd.Tenant) }

var faults = map[string]wd.Fault{
	"none":     nil,
	"cut":      wd.Cut(150, wd.CleanClose),
	"busy":     wd.Status(502),
	"unshared": wd.Permanent500(),
	"echo":     wd.EchoAuthorization(400),
	"refused":  wd.EchoAuthorization(401),
}

// tenant fault REPORT NAME   answers every request for the report's rows with a fault
// tenant once REPORT NAME    answers only the next one so
// tenant hire ID SALARY      adds a worker, a minute ago
// tenant delete ID           takes a worker out of the report
// tenant rotate              rotates refresh tokens from now on
// tenant requests KIND N     expects N requests for data or a token since it was last asked
// tenant forget              counts requests from now on
func steerTenant(ts *testscript.TestScript, _ bool, args []string) {
	tenant := tenantOf(ts)
	switch args[0] {
	case "fault":
		onData(tenant, args[1], func() wd.Fault { return faults[args[2]] })
	case "once":
		tenant.Inject(wd.Data, args[1], faults[args[2]])
	case "hire":
		row := wd.Row{"ID": args[1], "Salary": args[2], "Updated": time.Now().Add(-time.Minute)}
		tenant.Edit("Workers", func(r *wd.Report) { r.Put("ID", row) })
	case "delete":
		tenant.Edit("Workers", func(r *wd.Report) { r.Delete("ID", args[1]) })
	case "rotate":
		tenant.Set(func(s *wd.Settings) { s.Refresh = wd.RefreshRotated })
	case "forget":
		tenant.ResetLog()
	case "requests":
		if got := strconv.Itoa(len(tenant.Requests(wd.Kind(args[1]), ""))); got != args[2] {
			ts.Fatalf("the tenant had %s such requests, want %s", got, args[2])
		}
		tenant.ResetLog()
	default:
		ts.Fatalf("a tenant cannot %s", args[0])
	}
}

// hang leaves requests for a report's rows unanswered, and tells of the first.
func hang(tenant *wd.Tenant, report string) <-chan struct{} {
	asked := make(chan struct{}, 1)
	onData(tenant, report, func() wd.Fault {
		select {
		case asked <- struct{}{}:
		default:
		}
		return wd.Hang()
	})
	return asked
}

func onData(tenant *wd.Tenant, report string, answer func() wd.Fault) {
	tenant.OnRequest(func(r wd.Request) wd.Fault {
		if r.Kind != wd.Data || r.Report != report {
			return nil
		}
		return answer()
	})
}
