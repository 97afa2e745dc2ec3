package workday

import (
	"strings"
	"testing"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
)

func TestWorkdaysReasonIsShownWithoutItsValues(t *testing.T) {
	for _, test := range []struct{ name, body, want string }{
		{"plain words stay", "500 : Processing error occurred. The data source is being rebuilt.", "Processing error occurred. The data source is being rebuilt."},
		{"quotations go", `The field 'base pay' cannot be evaluated for "ada king".`, "The field … cannot be evaluated for …"},
		{"so do brackets", "Bad value [on leave] in row (very ill) found", "Bad value … in row … found"},
		{"a quotation may hold quotes", "Cannot read 'the boys' own club' today", "Cannot read … today"},
		{"or never end", "Cannot read 'long term illness", "Cannot read …"},
		{"or follow a sign", `Cannot read reason="long term illness" today`, "Cannot read … today"},
		{"names, numbers and IDs go", "No position for Ada Lovelace with 123-45-6789 or ada@example.com or E1001", "No position for … with … or … or …"},
		{"a name may open the sentence", "Ada Lovelace has no manager", "… has no manager"},
		{"what follows = goes", "No match for status = dismissed here", "No match for status … here"},
		{"Workday's own terms stay", "Internal Server Error in the XML", "Internal Server Error in the XML"},
		{"a prompt's value and the password go", "Cannot use oncology with swordfish", "Cannot use … with …"},
		{"only the first line counts", "It failed\n\tat secret place", "It failed"},
		{"SOAP has a message", "<e><faultstring>No room for &apos;ada&apos;</faultstring></e>", "No room for …"},
		{"JSON has one", `{"error":"The queue is full","row":"secret"}`, "The queue is full"},
		{"rows have none", `{"Report_Entry":[{"A":"on long leave"}]}`, ""},
		{"a web page has none", "<html>on long leave</html>", ""},
	} {
		bubble(t, test.name, func(t *testing.T) {
			login := basicLogin
			login.Password = "swordfish"
			err := serve(t, settings(login), answer(500, test.body)).read(config.Prompt{Name: "Ward", Value: "Oncology"})
			wantFault(t, err, fault.Server)
			if _, got, _ := strings.Cut(err.Error(), ", saying "); strings.Trim(got, `"`) != test.want {
				t.Errorf("got %s, want %q", got, test.want)
			}
		})
	}
	for status, code := range map[int]*fault.Code{200: fault.Response, 400: fault.Prompt, 403: fault.Access, 409: fault.Response} {
		bubble(t, "with other statuses too", func(t *testing.T) {
			wantFault(t, serve(t, settings(basicLogin), answer(status, `{"error":"The queue is full"}`)).read(), code, "The queue is full")
		})
	}
}
