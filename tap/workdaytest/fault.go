package workdaytest

import (
	"net/http"
	"strconv"
	"time"
)

// Fault is something that goes wrong with one request. Hand it to
// [Tenant.Inject] or return it from a hook; nil is no fault. One value may be
// used any number of times.
type Fault func(*exchange) (answered bool)

// Ending is how a cut body ends.
type Ending int

// The endings.
const (
	CleanClose Ending = iota // HTTP and gzip end properly, so only the JSON is short
	Drop                     // the connection closes before the last chunk
	Reset                    // the connection is reset
	ShortGzip                // HTTP ends properly, but the gzip stream does not
	Stall                    // nothing more comes until the client leaves
)

// Cut breaks off the answer after n bytes, counted before gzip. A body of n
// bytes or fewer is sent whole.
func Cut(n int, ending Ending) Fault {
	return func(x *exchange) bool {
		x.cut = &cut{int64(n), ending}
		return false
	}
}

// Disconnect resets the connection before any answer. On a reused connection,
// Go's client sends a GET again by itself.
func Disconnect() Fault {
	return answer(func(x *exchange) { x.hangUp(Reset) })
}

// Hang never answers.
func Hang() Fault {
	return answer(func(x *exchange) { <-x.r.Context().Done() })
}

// Delay waits, then answers as usual.
func Delay(d time.Duration) Fault {
	return func(x *exchange) bool { return !x.wait(d) }
}

// Reply answers with exactly this.
func Reply(status int, contentType, body string) Fault {
	return answer(func(x *exchange) { x.reply(status, contentType, body) })
}

// Serve leaves the answer to a handler.
func Serve(handler http.HandlerFunc) Fault {
	return answer(func(x *exchange) { handler(x.w, x.r) })
}

// Status answers with a bare status, such as 406, 502, 503 or 504.
func Status(status int) Fault { return Reply(status, plainType, http.StatusText(status)) }

// Throttle answers 429, with Retry-After in whole seconds unless it is zero.
func Throttle(retryAfter time.Duration) Fault {
	return answer(func(x *exchange) {
		if retryAfter > 0 {
			x.w.Header().Set("Retry-After", strconv.Itoa(int((retryAfter+time.Second-1)/time.Second)))
		}
		Status(http.StatusTooManyRequests)(x)
	})
}

// Refuse answers with an error in Workday's form: 500 with "status : text",
// unless [Settings.TrueStatus] is on.
func Refuse(status int, text string) Fault {
	return answer(func(x *exchange) { x.refuse(refusal{status, text}) })
}

// Passing500 is a 500 that is worth another try.
func Passing500() Fault { return Status(http.StatusInternalServerError) }

// Permanent500 says that the report was not found.
func Permanent500() Fault {
	return answer(func(x *exchange) { x.refuse(notFound(x.owner, x.entry.Report)) })
}

// NotAuthorized is the 500 for an account that may not run the report.
func NotAuthorized() Fault {
	return Reply(http.StatusInternalServerError, plainType,
		"Processing error occurred. The task submitted is not authorized.")
}

// ErrorAsData answers 200 with an error object.
func ErrorAsData() Fault {
	return Reply(http.StatusOK, jsonType, `{"error":"The report could not be run."}`)
}

// EchoAuthorization answers with an error that quotes the request's
// Authorization header, and the form of a request for a token.
func EchoAuthorization(status int) Fault {
	return answer(func(x *exchange) {
		x.reply(status, plainType,
			"Invalid request. Authorization: "+x.r.Header.Get("Authorization")+" "+x.r.PostForm.Encode())
	})
}

func answer(respond func(*exchange)) Fault {
	return func(x *exchange) bool {
		respond(x)
		return true
	}
}
