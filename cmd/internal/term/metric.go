package term

import "tap-workday-raas/tap/event"

// metric is a measurement in Singer's form.
type metric struct {
	Type   string            `json:"type"`
	Metric string            `json:"metric"`
	Value  float64           `json:"value"`
	Tags   map[string]string `json:"tags"`
}

// metrics lists the measurements that an event brings.
func metrics(e event.Event) []metric {
	if e.Name != event.ReportCompleted {
		return nil
	}
	status := event.Failed // Singer knows no other way to end
	if e.Status == event.Succeeded {
		status = event.Succeeded
	}
	return []metric{
		{"counter", "record_count", float64(e.Rows), map[string]string{"stream": e.Report}},
		{"timer", "sync_duration", seconds(e.Duration), map[string]string{"stream": e.Report, "status": string(status)}},
	}
}
