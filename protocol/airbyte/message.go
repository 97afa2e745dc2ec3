// Package airbyte speaks the Airbyte protocol, as a source.
//
// [WriteSpec], [WriteStatus] and [WriteCatalog] answer spec, check and discover.
// For read, [ReadCatalog] and [ReadState] take the input and a [Sink] writes the
// output. The platform judges a read by its exit code alone, so the caller must
// exit non-zero after any failed stream.
package airbyte

import (
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"tap-workday-raas/protocol"
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/fault"
)

type object = map[string]any

// message has its type first, as people expect to see it, and one other field.
type message struct {
	Type    string `json:"type"`
	Spec    object `json:"spec,omitzero"`
	Status  object `json:"connectionStatus,omitzero"`
	Catalog object `json:"catalog,omitzero"`
	State   object `json:"state,omitzero"`
	Trace   object `json:"trace,omitzero"`
	Control object `json:"control,omitzero"`
	Log     object `json:"log,omitzero"`
}

// CheckChannel refuses a platform that expects messages anywhere but on stdout.
func CheckChannel() error {
	medium := os.Getenv("DATA_CHANNEL_MEDIUM")
	if medium == "" || strings.EqualFold(medium, "STDIO") {
		return nil
	}
	return fault.Usage.Errorf("DATA_CHANNEL_MEDIUM is %q, but this source writes only to stdout", medium).
		WithFix("set DATA_CHANNEL_MEDIUM to STDIO, or leave it unset")
}

// WriteSpec answers the spec command with the config's JSON Schema.
func WriteSpec(out *protocol.Writer) error {
	return out.Message(message{Type: "SPEC", Spec: object{"connectionSpecification": json.RawMessage(config.Schema())}})
}

// WriteStatus answers check, which succeeded if failure is nil.
func WriteStatus(out *protocol.Writer, failure error) error {
	status := object{"status": "SUCCEEDED"}
	if failure != nil {
		status = object{"status": "FAILED", "message": explain(failure)}
	}
	return out.Message(message{Type: "CONNECTION_STATUS", Status: status})
}

// WriteError reports why a command failed, in one trace however many faults there are.
func WriteError(out *protocol.Writer, failure error) error {
	return writeTrace(out, "ERROR", "error", describeFailure(failure))
}

// WriteConfig has the platform replace its stored config with this whole document.
// The message is out when the call returns.
func WriteConfig(out *protocol.Writer, doc []byte) error {
	if !json.Valid(doc) { // the encoder's own error would quote a byte of it
		return fault.Internal.Errorf("the config to be saved is not JSON")
	}
	return out.Message(message{Type: "CONTROL", Control: object{
		"type":            "CONNECTOR_CONFIG",
		"emitted_at":      time.Now().UnixMilli(),
		"connectorConfig": object{"config": json.RawMessage(doc)},
	}})
}

// Log writes events as LOG messages, since the platform shows all of stderr as errors.
func Log(out *protocol.Writer) event.Handler {
	return func(e event.Event) {
		if e.Name != event.Progress {
			_ = writeLog(out, e.Level, e.Tagged()) // the writer keeps its failure for the next caller
		}
	}
}

func writeLog(out *protocol.Writer, level event.Level, line string) error {
	name := "INFO"
	switch level {
	case event.Warning:
		name = "WARN"
	case event.Error:
		name = "ERROR"
	}
	return out.Message(message{Type: "LOG", Log: object{"level": name, "message": line}})
}

func writeTrace(out *protocol.Writer, kind, field string, body object) error {
	return out.Message(message{Type: "TRACE", Trace: object{"type": kind, "emitted_at": time.Now().UnixMilli(), field: body}})
}

func describeFailure(failure error) object {
	code := fault.From(failure).Code
	return object{
		"message":          explain(failure),
		"internal_message": code.Name + ": " + code.Meaning,
		"failure_type":     failureType(failure),
	}
}

const configError = "config_error"

// failedChecks are the codes of data that is wrong until a person acts.
var failedChecks = []*fault.Code{fault.TooLarge, fault.Value, fault.Limit, fault.Key, fault.Control, fault.Shrunk, fault.Drift}

// failureType decides whether the platform tries again. It does not after a config_error, so a
// wrong password cannot lock the account, and a check cannot be passed bit by bit, from the
// states that each try leaves behind.
func failureType(failure error) string {
	switch kind := fault.From(failure).Code.Kind; {
	case kind == fault.Setup, slices.ContainsFunc(failedChecks, func(code *fault.Code) bool { return errors.Is(failure, code) }):
		return configError
	case kind == fault.Unavailable:
		return "transient_error"
	default:
		return "system_error"
	}
}

// explain gives each fault a line with its cause and its fix.
func explain(failure error) string {
	var lines []string
	for _, each := range fault.All(failure) {
		cause := each.Error()
		if !strings.HasSuffix(cause, "?") {
			cause += "."
		}
		lines = append(lines, cause+" Fix: "+each.Fix)
	}
	return strings.Join(lines, "\n")
}
