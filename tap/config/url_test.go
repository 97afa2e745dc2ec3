package config

import (
	"errors"
	"net/url"
	"slices"
	"strings"
	"testing"

	"tap-workday-raas/tap/fault"
)

const (
	owner   = "https://wd.example.com/ccx/service/customreport2/acme/a%40b.com/"
	workers = owner + "Workers"
)

func TestWith(t *testing.T) {
	for _, tt := range []struct {
		name, pasted string
		prompts      []Prompt
		want         string
	}{
		{"only the format changes", workers + "?A=1;B=2&Org%21WID=aa!bb&T=09:00%2B05:30&format=csv", nil,
			workers + "?A=1;B=2&Org%21WID=aa!bb&T=09:00%2B05:30&format=json"},
		{"a format between semicolons goes", workers + "?A=1;Format=csv;B=2;bom=true", nil, workers + "?A=1;B=2&format=json"},
		{"prompts called Format and BOM stay", workers + "?Format=Long&BOM=A-100&format=csv", nil, workers + "?Format=Long&BOM=A-100&format=json"},
		{"braces that are no placeholder stay", workers + "?A=%7BHQ%7D%20East&B=%7B%22a%22%3A1%7D", nil, workers + "?A=%7BHQ%7D%20East&B=%7B%22a%22%3A1%7D&format=json"},
		{"invisible marks around it go", "\u200e" + workers + "\u200b", nil, workers + "?format=json"},
		{"a semicolon inside a value stays", workers + "?A=x;y&xsds", nil, workers + "?A=x;y&format=json"},
		{"spaces around, a last slash and a fragment go", " " + workers + "/?xsd#top\n", nil, workers + "?format=json"},
		{"the WSDL's address gives rows", "https://wd.example.com/ccx/service/Report2/acme/a%40b.com/Workers?wsdl", nil, workers + "?format=json"},
		{"raw spaces, accents and percent signs are escaped", owner + "My Café?City=São Paulo&Rate=5%", nil,
			owner + "My%20Caf%C3%A9?City=S%C3%A3o%20Paulo&Rate=5%25&format=json"},
		{"ampersands copied from HTML are plain", workers + "?A=1&amp;B=2", nil, workers + "?A=1&B=2&format=json"},
		{"placeholders are dropped", workers + "?From={start}&To=%7Bend%7D&A=1", nil, workers + "?A=1&format=json"},
		{"a given prompt replaces a pasted one", workers + "?A=1;Org!WID=old", []Prompt{{"Org!WID", "aa!bb"}},
			workers + "?A=1&Org%21WID=aa!bb&format=json"},
		{"values stay text", workers, []Prompt{{"Q", "R&D +5% #1;x=%21"}}, workers + "?Q=R%26D%20%2B5%25%20%231%3Bx%3D%2521&format=json"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			u, err := ParseReportURL(tt.pasted)
			if got := u.With(tt.prompts); err != nil || got != tt.want {
				t.Errorf("got  %s, %v\nwant %s", got, err, tt.want)
			}
		})
	}
}

func TestURLParts(t *testing.T) {
	for pasted, want := range map[string]string{
		workers + "?A=1;B%21WID=2": "wd.example.com acme Workers [A B!WID]",
		"https://WD.example.com:443/ccx/service/systemreport2/acme/All_Reports": "wd.example.com acme All_Reports []",
		"http://127.0.0.1:8080/gateway/Pay%20Slips":                             "127.0.0.1:8080  Pay Slips []",
		"http://[::1]:8080/r": "[::1]:8080  r []",
	} {
		u, err := ParseReportURL(pasted)
		if got := u.Host + " " + u.Tenant + " " + u.Report + " [" + promptNames(u) + "]"; err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", pasted, got, err, want)
		}
	}
}

func TestURLRefused(t *testing.T) {
	for _, tt := range []struct{ name, pasted, want string }{
		{"plain HTTP", "http://wd.example.com/r", "must start with https"},
		{"a host that only looks like loopback", "http://127.0.0.1.example.com/r", "must start with https"},
		{"no scheme", "wd.example.com/r", "not a whole address"},
		{"a login", "https://isu:SECRET@wd.example.com/r", "has a login"},
		{"a browser's page", "https://wd.example.com/acme/d/task/1422$123.htmld#backheader=true", "page in the browser"},
		{"no report", "https://wd.example.com/ccx/service/customreport2/acme", "stops before"},
		{"a line break", workers + "\n?A=1", "line break"},
		{"text after a placeholder", workers + "?From={start}T00:00:00", "text after a {placeholder}"},
		{"text after a date in braces", workers + "?From={2015-01-01}-08:00", "text after a {placeholder}"},
		{"a # that would cut a value", workers + "?Store=#12", "write %23"},
		{"a # that would cut off prompts", workers + "?format=csv#&A=1", "write %23"},
		{"past the limit", workers + "?A=" + strings.Repeat("x", maxURL), "longer than"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			_, err := ParseReportURL(tt.pasted)
			if !errors.Is(err, fault.Config) || !strings.Contains(err.Error(), tt.want) || strings.Contains(err.Error(), "SECRET") {
				t.Errorf("got %v, want %q", err, tt.want)
			}
		})
	}
}

func FuzzReportURL(f *testing.F) {
	f.Add(workers+"?A=1;B=2&Org%21WID=aa!bb&T=09:00%2B05:30&format=csv", "a&b=c")
	f.Add("http://localhost:1/é %zz?From={start};xsd#x", "#;+%")
	f.Fuzz(func(t *testing.T, pasted, value string) {
		u, err := ParseReportURL(pasted)
		if err != nil {
			return
		}
		address := u.With([]Prompt{{"Added", value}})
		sent, err := url.Parse(address)
		if err != nil || HostOf(sent) != u.Host || sent.User != nil || sent.Fragment != "" {
			t.Fatalf("%q does not go to %q alone: %v", address, u.Host, err)
		}
		prompts := ReportURL{Query: strings.Split(sent.RawQuery, "&")}.Prompts()
		want := append(slices.DeleteFunc(u.Prompts(), func(p Prompt) bool { return p.Name == "Added" }), Prompt{"Added", value}, Prompt{"format", "json"})
		if !slices.Equal(prompts, want) {
			t.Fatalf("%q carries %q, want %q", address, prompts, want)
		}
	})
}

func promptNames(u ReportURL) string {
	var names []string
	for _, p := range u.Prompts() {
		names = append(names, p.Name)
	}
	return strings.Join(names, " ")
}
