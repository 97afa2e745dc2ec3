package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"

	"tap-workday-raas/cmd/internal/wizard"
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
)

// configureURL makes this process's environment a whole config for the URL. No file is
// read, since its login is not meant for any host, and its reports' exclusions would not apply.
func (e exportCommand) configureURL(ctx context.Context, c *console) error {
	switch _, err := config.ParseReportURL(e.Reports[0]); {
	case len(e.Reports) > 1:
		return fault.Usage.Errorf("a URL cannot be exported together with other reports").WithFix("export it alone, or add it to the config with init")
	case len(e.Config) > 0:
		return fault.Usage.Errorf("a URL is exported with no config").WithFix("leave --config out, or give the name of one of its reports")
	case err != nil:
		return err
	}
	reports, _ := json.Marshal([]map[string]string{{"report_url": e.Reports[0]}}) // text always encodes
	return errors.Join(os.Unsetenv(config.Variable("reports_file")), os.Setenv(config.Variable("reports"), string(reports)), askLogin(ctx, c))
}

// askLogin asks for the user name and password that the environment lacks, unless it has an OAuth client.
func askLogin(ctx context.Context, c *console) error {
	variables := config.VariablesIn(os.Environ())
	for _, needed := range []struct {
		setting  string
		question wizard.Question
	}{
		{"username", wizard.Question{Title: "User name", Help: "Of a Workday account that may run the report."}},
		{"password", wizard.Question{Title: "Password", Help: "Nothing is shown, and it is not kept.", Secret: true}},
	} {
		if variables.Giving(needed.setting) != "" || variables.Giving("client_id") != "" {
			continue
		}
		if !c.stderr.CanAsk() {
			return fault.Usage.Errorf("a URL needs a login, and there is no terminal to ask on").
				WithFix("set %s and %s", config.Variable("username"), config.Variable("password"))
		}
		answer, err := wizard.OnTerminal(c.stderr)(ctx, needed.question)
		if err != nil {
			return fault.From(err).Code.Errorf("no login was given").WithFix("run it again, or set %s", config.Variable(needed.setting))
		}
		if err := os.Setenv(config.Variable(needed.setting), answer[0]); err != nil {
			return err
		}
	}
	return nil
}
