package airbyte

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/tidwall/gjson"

	"tap-workday-raas/protocol"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
)

// written returns what write sends, at a time of 946684800000.
func written(t *testing.T, write func(*protocol.Writer) error) string {
	var out bytes.Buffer
	synctest.Test(t, func(t *testing.T) {
		if err := write(protocol.NewWriter(t.Context(), &out)); err != nil {
			t.Fatal(err)
		}
	})
	return out.String()
}

func TestMessages(t *testing.T) {
	busy, refused := fault.Server.Errorf("busy").WithFix("wait").Of("a"), fault.Login.Errorf("refused").WithFix("retype")
	for name, c := range map[string]struct {
		write func(*protocol.Writer) error
		want  string
	}{
		"a check that passes": {
			func(w *protocol.Writer) error { return WriteStatus(w, nil) },
			`{"type":"CONNECTION_STATUS","connectionStatus":{"status":"SUCCEEDED"}}`,
		},
		"a check that fails gives every cause and fix": {
			func(w *protocol.Writer) error { return WriteStatus(w, errors.Join(busy, refused)) },
			`{"type":"CONNECTION_STATUS","connectionStatus":{"message":"report a: busy. Fix: wait\nrefused. Fix: retype","status":"FAILED"}}`,
		},
		"a question keeps its own mark": {
			func(w *protocol.Writer) error {
				return WriteStatus(w, fault.Config.Errorf("did you mean it?").WithFix("rename"))
			},
			`{"type":"CONNECTION_STATUS","connectionStatus":{"message":"did you mean it? Fix: rename","status":"FAILED"}}`,
		},
		"a config is sent whole, on one line": {
			func(w *protocol.Writer) error { return WriteConfig(w, []byte("{\n \"z\": 1.50,\n \"a\": \"R&2\"\n}")) },
			`{"type":"CONTROL","control":{"connectorConfig":{"config":{"z":1.50,"a":"R&2"}},"emitted_at":946684800000,"type":"CONNECTOR_CONFIG"}}`,
		},
		"events are logged, but not progress": {
			func(w *protocol.Writer) error {
				Log(w)(event.Event{Name: event.Progress})
				Log(w)(event.Event{Name: event.Retry, Level: event.Warning, Message: "again\n", Tally: event.Tally{Report: "a"}})
				return nil
			},
			`{"type":"LOG","log":{"level":"WARN","message":"a: again\\n"}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got := written(t, c.write); got != c.want+"\n" {
				t.Errorf("got  %swant %s", got, c.want)
			}
		})
	}
}

func TestTheWorstFaultDecidesWhetherThePlatformRetries(t *testing.T) {
	busy, wrong, refused := fault.Server.Errorf("busy"), fault.Disk.Errorf("wrong"), fault.Login.Errorf("refused")
	for want, failure := range map[string]error{
		"transient_error": busy,
		"system_error":    errors.Join(busy, wrong),
		"config_error":    errors.Join(busy, refused, wrong),
	} {
		got := written(t, func(w *protocol.Writer) error { return WriteError(w, failure) })
		if strings.Count(got, "\n") != 1 || gjson.Get(got, "[trace.type,trace.emitted_at,trace.error.failure_type]").Raw != `["ERROR",946684800000,"`+want+`"]` {
			t.Errorf("want %s, got %s", want, got)
		}
	}
}

func TestTheSpecHoldsTheConfigSchema(t *testing.T) {
	got := written(t, WriteSpec)
	if strings.Count(got, "\n") != 1 || gjson.Get(got, "type").Str != "SPEC" || !gjson.Get(got, "spec.connectionSpecification.properties.reports").Exists() {
		t.Errorf("got %.200s", got)
	}
}

func TestOnlyStdioIsSpoken(t *testing.T) {
	for medium, want := range map[string]error{"": nil, "STDIO": nil, "SOCKET": fault.Usage} {
		t.Setenv("DATA_CHANNEL_MEDIUM", medium)
		if err := CheckChannel(); !errors.Is(err, want) {
			t.Errorf("%q gave %v", medium, err)
		}
	}
}
