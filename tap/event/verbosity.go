package event

// Verbosity is how much a person wants to read of a run. The zero value is Normal.
type Verbosity string

// The choices, by their names in the config.
const (
	Quiet   Verbosity = "quiet"   // only warnings and errors
	Normal  Verbosity = "normal"  // also the run's own events, and how each report ended
	Verbose Verbosity = "verbose" // also each step of each report
)

// Shows says whether the event gets a line.
func (v Verbosity) Shows(e Event) bool {
	switch {
	case e.Name == Progress:
		return false
	case e.Level != Info || v == Verbose:
		return true
	}
	return v != Quiet && (e.Report == "" || e.Name == ReportCompleted)
}
