//go:build interop

package interop

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	wt "tap-workday-raas/tap/workdaytest"
)

func TestPyAirbyte(t *testing.T) {
	d := newShell(t, "airbyte")
	w := d.startWorkday()
	w.config["decimals"] = "string" // or PyAirbyte passes them through floats
	d.writeJSON("config.json", w.config)
	d.export("AIRBYTE_LOGGING_ROOT", d.dir)
	const sync = `python "$CHECKOUT/cmd/interop/testdata/pyairbyte.py" "$@"`

	t.Log("the example in the docs runs")
	d.equal("workers", d.sh(`mkdir bin; ln -s "$1" bin/source-workday-raas; PATH=$PWD/bin:$PATH python -c "$2" | tail -n 1`,
		binary, d.blocks("docs/airbyte.md", "PyAirbyte", "python")[0]), "60")

	t.Log("a first read lands exact values")
	d.sh(sync)
	d.inDuckDB(`select id, payee, amount, due, paid_at, approved, bank___code, lines->>'$[0].Memo' from payments order by id`, `
		001|Zoë "田中", O’Neil|12345678901234567.891|2024-01-31|2024-11-03 08:30:00.123|true|0042|rent
		002|Søren|-0.1|2024-02-29|2024-11-03 09:30:00.123|false||
		003|||||||`)

	t.Log("an incremental read sends the changes alone, which are merged")
	w.workADay()
	w.deletePayment("002")
	d.sh(sync)
	d.inDuckDB(`select count(*), count(*) filter (job_title = 'Team Lead'),
		count(*) filter (_extracted_at > (select min(_extracted_at) + interval 1 second from workers)) from workers`, "62|3|5")
	d.inDuckDB(`select count(*) from payments`, "3") // a merge removes nothing

	t.Log("a full refresh replaces the tables")
	d.sh(sync, "--full-refresh")
	d.inDuckDB(`select string_agg(id order by id), (select count(*) from workers) from payments`, "001,003|62")

	t.Log("a failed read raises, and replaces nothing")
	w.cutPayments(t)
	stdout, stderr := d.exits(1, sync, "--full-refresh")
	d.contains(stdout+stderr, "AirbyteConnectorFailedError", "report payments")
	d.inDuckDB(`select string_agg(id order by id) from payments`, "001,003")

	t.Log("a failed check raises")
	w.config["password"] = "wrong"
	d.writeJSON("config.json", w.config)
	_, stderr = d.exits(1, sync)
	d.contains(stderr, "AirbyteConnectorCheckFailedError")
}

const validateMessages = `
import sys
from airbyte_protocol.models import AirbyteMessage
for line in sys.stdin:
    message = AirbyteMessage.parse_raw(line)
    print(message.trace.type.value if message.trace else message.type.value)`

func TestAirbyteMessages(t *testing.T) {
	d := newShell(t, "airbyte-protocol-models")
	w := d.startWorkday()
	var all strings.Builder
	run := func(code int, args ...string) string {
		t.Helper()
		messages, _ := d.exits(code, `tap-workday-raas "$@"`, args...)
		all.WriteString(messages + "\n")
		return messages
	}
	read := []string{"read", "--config", "config.json", "--catalog", "catalog.json", "--state", "state.json"}

	// A rotated refresh token makes a CONTROL message.
	w.Set(func(s *wt.Settings) { s.Refresh = wt.RefreshRotated })
	d.writeJSON("oauth.json", object{
		"client_id": wt.ClientID, "client_secret": wt.ClientSecret, "refresh_token": wt.RefreshToken, "reports": w.config["reports"],
	})
	run(0, "spec")
	d.contains(run(0, "check", "--config", "oauth.json"), "SUCCEEDED")
	d.contains(run(0, "check", "--config", "oauth.json"), "FAILED")
	d.writeJSON("catalog.json", configure(run(0, "discover", "--config", "config.json")))
	d.write("state.json", "[]")
	d.write("state.json", gjson.Get(run(0, read...), `..#(type=="STATE")#.state`).Raw)
	w.cutPayments(t)
	run(75, read...)

	d.write("messages.jsonl", all.String())
	d.equal("the kinds of valid message", d.sh(`python -c "$1" < messages.jsonl | LC_ALL=C sort -u | xargs`, validateMessages),
		"CATALOG CONNECTION_STATUS CONTROL ERROR LOG RECORD SPEC STATE STREAM_STATUS")
}

// configure selects every discovered stream, as the platform does.
func configure(discovery string) object {
	var streams []object
	for _, stream := range gjson.Get(discovery, `..#(type=="CATALOG").catalog.streams`).Array() {
		streams = append(streams, object{"stream": json.RawMessage(stream.Raw), "sync_mode": "incremental", "destination_sync_mode": "append"})
	}
	return object{"streams": streams}
}

const validateMetadata = `
import sys
from airbyte_connector_models.metadata.v0.connector_metadata_definition_v0 import ConnectorMetadataDefinitionV0
ConnectorMetadataDefinitionV0.model_validate_json(sys.stdin.read())`

func TestAirbyteMetadata(t *testing.T) {
	d := newShell(t, "airbyte-connector-models")
	var metadata object
	check(t, yaml.Unmarshal([]byte(read(t, checkout+"/metadata.yaml")), &metadata))
	d.writeJSON("metadata.json", metadata)
	d.sh(`python -c "$1" < metadata.json`, validateMetadata)
}
