package workday

import (
	"context"
	"net/http/httptrace"
	"time"

	"tap-workday-raas/tap/config"
)

// purpose is what a request asks for.
type purpose int

const (
	forSchema purpose = iota
	forReport
	forToken
)

// request is one HTTP request, with what is needed to check and explain its response.
type request struct {
	purpose   purpose
	url       string
	timeout   time.Duration         // until the body's first byte
	idle      time.Duration         // between two later bytes
	shortened bool                  // the timeout is interactiveTimeout, not the user's
	accept    func(*response) error // checks a 200

	// whileSilent, if set, starts once the request is written, since connecting may be
	// slow. Its context ends when the answer comes.
	whileSilent func(context.Context)
	status      int // of the last answer

	// For messages, which must not quote the URL or any private text.
	report, account, user string
	prompts               []config.Prompt
	private               []string

	// For a token request.
	method     config.AuthMethod
	firstToken bool // no token has been granted yet, so the address may be wrong
}

// watchSilence returns the context to send r with, and a function to call when the answer comes.
func (r *request) watchSilence(ctx context.Context) (_ context.Context, answered func()) {
	if r.whileSilent == nil {
		return ctx, func() {}
	}
	silent, answered := context.WithCancel(ctx)
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		WroteRequest: func(httptrace.WroteRequestInfo) { go r.whileSilent(silent) },
	}), answered
}
