package acceptance

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tap-workday-raas/tap/fault"
	sim "tap-workday-raas/tap/workdaytest"
)

func (p *pipeline) signInWithToken() {
	delete(p.config, "username")
	delete(p.config, "password")
	p.config["client_id"], p.config["client_secret"], p.config["refresh_token"] = sim.ClientID, sim.ClientSecret, sim.RefreshToken
	p.config["token_file"] = filepath.Join(p.dir, "tokens.json")
}

// keepsSecrets requires that no credential, and none of the values, is in anything but a RECORD.
func (r *result) keepsSecrets(values ...string) {
	r.t.Helper()
	told, err := json.Marshal([]any{r.events, fault.All(r.err)})
	if err != nil {
		r.t.Fatal(err)
	}
	for _, m := range r.messages {
		if m.kind != "RECORD" {
			told = append(told, m.line.Raw...)
		}
	}
	basic := base64.StdEncoding.EncodeToString([]byte(sim.Username + ":" + sim.Password))
	for _, secret := range append(values, sim.Password, basic, sim.ClientSecret, sim.RefreshToken, sim.AccessTokenPrefix) {
		if strings.Contains(string(told), secret) {
			r.t.Fatalf("%s leaked:\n%s", secret, told)
		}
	}
}

func TestARefusedLoginCostsOneTryAndOneMessage(t *testing.T) {
	t.Parallel()
	toSignIn := sim.Serve(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/wday/authgwy/acme/login.htmld", http.StatusFound)
	})
	for name, test := range map[string]struct {
		spoil func(*pipeline, *sim.Tenant)
		tried sim.Kind
	}{
		"a wrong password": {func(p *pipeline, _ *sim.Tenant) { p.config["password"] = "wrong" }, sim.Any},
		"a wrong password, where schemas need none": {func(p *pipeline, tenant *sim.Tenant) {
			p.config["password"] = "wrong"
			tenant.Set(func(s *sim.Settings) { s.AnonymousSchema = true })
		}, sim.Data},
		"a wrong refresh token": {func(p *pipeline, _ *sim.Tenant) {
			p.signInWithToken()
			p.config["refresh_token"] = "wrong"
		}, sim.Any},
		"an unknown tenant at the token address": {func(p *pipeline, tenant *sim.Tenant) {
			p.signInWithToken()
			failAlways(tenant, sim.Token, sim.Status(503))
		}, sim.Any},
		"a redirect to a sign-in page": {func(_ *pipeline, tenant *sim.Tenant) { failAlways(tenant, sim.Any, toSignIn) }, sim.Any},
	} {
		t.Run(name, func(t *testing.T) {
			inBothProtocols(t, func(t *testing.T, p *pipeline) {
				tenant := p.serveTeams(100)
				test.spoil(p, tenant)
				r := p.sync().fails(fault.Login)
				wantRequestCount(t, tenant, test.tried, 1, 1)
				if failures := fault.All(r.err); len(failures) != 1 || fault.ExitCode(r.err) != 2 {
					t.Errorf("exit %d with %d failures, want 2 with one", fault.ExitCode(r.err), len(failures))
				}
				if traces := strings.Count(r.stdout, "failure_type"); p.airbyte && (traces != 1 || !strings.Contains(r.stdout, "config_error")) {
					t.Errorf("%d error traces, want one config_error", traces)
				}
			})
		})
	}
}

func TestARotatedTokenIsSavedBeforeItIsUsed(t *testing.T) {
	t.Parallel()
	p := newPipeline(t, false)
	tenant := p.serveTeams(8)
	tenant.Set(func(s *sim.Settings) { s.Refresh = sim.RefreshRotated })
	p.signInWithToken()
	tenant.OnRequest(func(r sim.Request) sim.Fault {
		account, _ := tenant.Account(sim.Username)
		if saved, _ := os.ReadFile(p.config["token_file"].(string)); r.Kind != sim.Token && !strings.Contains(string(saved), account.RefreshToken) {
			t.Error("a request came before the new token was saved")
		}
		return nil
	})
	for range 3 {
		tenant.ResetLog()
		p.sync().succeeds().sendsTeam("t7").keepsSecrets()
		wantRequestCount(t, tenant, sim.Token, 1, 1)
	}
}

func TestAnExpiredAccessTokenIsRenewedOnceForAllReports(t *testing.T) {
	t.Parallel()
	p := newPipeline(t, false)
	tenant := p.serveTeams(24)
	p.signInWithToken()
	expired := false
	tenant.OnRequest(func(r sim.Request) sim.Fault {
		if r.Report == "t10" && r.Kind == sim.Data && !expired {
			expired = true
			tenant.ExpireTokens()
		}
		return nil
	})
	p.sync().succeeds().sendsTeam("t10")
	wantRequestCount(t, tenant, sim.Token, 2, 2)
}

func TestALostTokenIsToldEvenAsTheRunStops(t *testing.T) {
	t.Parallel()
	p := newPipeline(t, false)
	tenant := p.serveTeams(8)
	tenant.Set(func(s *sim.Settings) { s.Refresh = sim.RefreshRotated })
	p.signInWithToken()
	folder := t.TempDir()
	p.config["token_file"] = filepath.Join(folder, "tokens.json")
	ctx, stop := stoppable(t)
	tenant.OnRequest(func(sim.Request) sim.Fault {
		stop()
		_ = os.RemoveAll(folder) // if it stays, the token is saved and the test fails
		return nil
	})
	r := p.extract(ctx, nil).fails(fault.TokenNotSaved, "generate a new token")
	if r.keepsSecrets(); fault.ExitCode(r.err) != 2 {
		t.Errorf("exit %d, want 2", fault.ExitCode(r.err))
	}
	wantRequestCount(t, tenant, sim.Any, 1, 1)
}

func TestNoSecretOrCellIsTold(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, p *pipeline) {
		tenant := p.serveTeams(1)
		tenant.Edit("t0", func(r *sim.Report) {
			r.Columns = append(r.Columns, sim.Column{Name: "Salary", Type: sim.Decimal})
			r.Rows[1]["Salary"] = "MARKER"
		})
		p.discover()
		p.sync().fails(fault.Value, "Salary").keepsSecrets("MARKER", "Łukasz")

		p.config["retry_for"] = "20ms"
		for _, kind := range []sim.Kind{sim.Schema, sim.Data, sim.Token} {
			if kind == sim.Token {
				p.signInWithToken()
			}
			for _, status := range []int{200, 400, 401, 500} {
				failAlways(tenant, kind, sim.EchoAuthorization(status))
				r := p.sync()
				if r.keepsSecrets(); r.err == nil || errors.Is(r.err, fault.Internal) {
					t.Errorf("an echo with %d for %s gave %v", status, kind, r.err)
				}
			}
		}
	})
}
