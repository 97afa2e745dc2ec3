// Package tap is the engine behind both protocols: its entry points, and the loop over a stream's units.
//
// Start at [Tap.Sync]. Each report is a stream, whose rows go one way:
//
//	source --units--> commit (check, send, checkpoint) --> [Sink]
//
// docs/architecture.md follows a row, an error and a bookmark along that way.
package tap

import (
	"cmp"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/commit"
	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/event"
	"tap-workday-raas/tap/filestore"
	"tap-workday-raas/tap/workday"
)

const maxKeysShown = 20

// Options is what the caller supplies beside the config.
type Options struct {
	Version   string
	Events    event.Handler
	KeepToken workday.TokenKeeper
	Now       func() time.Time // nil for the machine's clock
	Dial      workday.Dial     // connects to the tenant; nil for the network

	// Cursor puts _extracted_at on the rows of incremental streams, for a consumer that orders by it.
	Cursor bool
	// DeleteMarker is the column by which the consumer knows a delete record. If empty, it is Singer's.
	DeleteMarker string
	// DropsUnlisted says that the consumer drops from its table each column that a catalog lacks.
	DropsUnlisted bool
}

// Sink receives what a sync sends.
type Sink = commit.Sink

// Tap reads the reports of one config, as one run.
type Tap struct {
	cfg     *config.Config
	options Options
	client  *workday.Client
	logins  filestore.Accounts
	runID   string
	emits   sync.Mutex
}

// New prepares a run. It makes no request.
func New(cfg *config.Config, options Options) (*Tap, error) {
	if options.Now == nil {
		options.Now = time.Now
	}
	options.DeleteMarker = cmp.Or(options.DeleteMarker, catalog.SingerDeletedAt)
	if options.Events == nil {
		options.Events = func(event.Event) {}
	}
	client, err := workday.NewClient(cfg, options.KeepToken)
	if err != nil {
		return nil, err
	}
	if options.Dial != nil {
		client.DialWith(options.Dial)
	}
	t := &Tap{cfg: cfg, options: options, client: client, runID: uuid.Must(uuid.NewV7()).String()}
	if keys := cfg.Ignored(); len(keys) > 0 {
		t.warn("the config has keys that are no settings of this tap, and are ignored: %s", strings.Join(keys[:min(len(keys), maxKeysShown)], ", "))
	}
	for _, variable := range cfg.Unread() {
		t.warn("%s is set, but is not used; to use it, add --config ENV after the config file", variable)
	}
	return t, nil
}

func (t *Tap) warn(format string, args ...any) {
	t.emit(event.Event{Name: event.Notice, Level: event.Warning, Message: fmt.Sprintf(format, args...)})
}

func (t *Tap) emit(e event.Event) {
	t.emits.Lock()
	defer t.emits.Unlock()
	e.Time, e.RunID, e.Level = t.options.Now(), t.runID, cmp.Or(e.Level, event.Info)
	t.options.Events(e)
}
