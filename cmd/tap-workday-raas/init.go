package main

import (
	"context"
	"os"

	"tap-workday-raas/cmd/internal/wizard"
	"tap-workday-raas/tap/config"
)

type initCommand struct{ wizard.Flags }

func (initCommand) Help() string {
	return `Asks for the login, the columns, the mode and the key, and writes a config that only you can read. Run it again to add a report.

Off a terminal it asks nothing, and names the flag that is missing. Secrets then come from TAP_WORKDAY_RAAS_PASSWORD, or from TAP_WORKDAY_RAAS_CLIENT_SECRET and TAP_WORKDAY_RAAS_REFRESH_TOKEN. They stay there, and are not written to the config.

	tap-workday-raas init
	tap-workday-raas init "$URL" --config workday.json
	tap-workday-raas init "$URL" -y --username ISU --dates change --key ID`
}

func (i initCommand) Run(ctx context.Context, c *console) error {
	c.stopOnSignal()
	w := wizard.Wizard{Flags: i.Flags, Screen: c.stdout, Variables: config.VariablesIn(os.Environ())}
	if !i.Yes && c.stdout.CanAsk() {
		w.Ask = wizard.OnTerminal(c.stdout)
	}
	return w.Run(ctx)
}
