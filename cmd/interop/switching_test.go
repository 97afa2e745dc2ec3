//go:build interop

package interop

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	wt "tap-workday-raas/tap/workdaytest"
)

// pythonConfig has the Python tap's form, in which the reports are one string.
// It also removes the workers' rich text, for which that tap writes an invalid
// schema, and adds a group that occurs once, which that tap types as an object.
func (w workday) pythonConfig() map[string]string {
	w.Edit(wt.Workers, func(r *wt.Report) { r.RemoveColumn("Notes") })
	w.Set(func(s *wt.Settings) { s.LoneGroups = true })
	w.Edit(payments.Name, func(r *wt.Report) {
		r.Columns = append(r.Columns, wt.Column{Name: "Bank", Type: wt.Group, Single: true, Children: []wt.Column{{Name: "City"}}})
		r.Rows[0]["Bank"] = wt.Row{"City": "Basel"}
	})
	reports, _ := json.Marshal([]object{ // texts always can be
		w.paymentsEntry(),
		{"report_name": "workers", "report_url": w.ReportURL(wt.Workers) + "?format=json", "key_properties": []string{"Employee_ID"}},
	})
	return map[string]string{"username": wt.Username, "password": wt.Password, "reports": string(reports)}
}

// differences lists the cells in which a table differs between the schemas python
// and workday. It passes over the loader's own columns, and over two matters of
// form inside a group: a null for an empty field, and the zeros of a fraction of a second.
func differences(table, key string) string {
	cells := func(schema string) string {
		return fmt.Sprintf(`(select %q as id, cell.* from %s.%s as t,
			jsonb_each(jsonb_strip_nulls(regexp_replace(to_jsonb(t)::text, '\.0+Z', 'Z', 'g')::jsonb)) as cell
			where key !~ '^_sdc_' and _sdc_deleted_at is null) as %[2]s`, key, schema, table)
	}
	return `select id, key, python.value, workday.value from ` + cells("python") + ` full join ` + cells("workday") + `
		using (id, key) where python.value is distinct from workday.value order by 1, 2`
}

// sameTables allows only for what the Python tap gets wrong: it rounds long
// decimals, and reads a date's offset as a time of day.
func (d *shell) sameTables() {
	d.t.Helper()
	d.inPostgres(`select count(*) from python.workers join workday.workers using ("Employee_ID")`, "60")
	d.inPostgres(differences("workers", "Employee_ID"), "")
	d.inPostgres(differences("payments", "ID"), `
		001|Amount|12345678901234568|12345678901234567.891
		001|Due|"2024-01-31T08:00:00"|"2024-01-31T00:00:00"
		001|Lines|[{"Memo": "rent", "Part": 12345678901234568}, {"Part": 0.001}]|[{"Memo": "rent", "Part": 12345678901234567.89}, {"Part": 0.001}]`)
	d.inPostgres(`select table_name, column_name, udt_name from information_schema.columns where table_schema = 'workday'
		except select table_name, column_name, udt_name from information_schema.columns where table_schema = 'python'`, "")
}

func TestSwitchingInAPipe(t *testing.T) {
	d := newShell(t, "meltanolabs-target-postgres")
	d.usePostgres()
	d.export("PYTHON_TAP", install(t, "tap-workday-raas").Program("tap-workday-raas"))
	d.writeJSON("config.json", d.startWorkday().pythonConfig())
	for _, schema := range []string{"python", "workday"} {
		d.writeJSON(schema+".json", object{"sqlalchemy_url": "postgresql+psycopg://", "default_target_schema": schema})
	}
	d.sh(`
		"$PYTHON_TAP" --config config.json --discover |
			jq '.streams[].metadata[] |= (.metadata.selected = (.breadcrumb[1] != "National_ID"))' > catalog.json
		"$PYTHON_TAP" --config config.json --catalog catalog.json | target-postgres --config python.json > state.json
		tap-workday-raas --config config.json --catalog catalog.json --state state.json | target-postgres --config workday.json`)
	d.sameTables()
}

func TestSwitchingInMeltano(t *testing.T) {
	d := newMeltanoShell(t)
	w := d.startWorkday()
	d.initMeltano()
	d.export("UV_CONSTRAINT", os.DevNull) // the loader's pins do not suit the Python tap
	d.writeJSON("plugin.yml", object{
		"name": "tap-workday-raas", "namespace": "tap_workday_raas", "variant": "singer-io",
		"pip_url":      "--no-deps -r " + pins("tap-workday-raas"),
		"capabilities": []string{"catalog", "discover", "state"},
		"settings":     []object{{"name": "username"}, {"name": "password", "sensitive": true}, {"name": "reports"}},
	})
	for name, value := range w.pythonConfig() {
		d.export("TAP_WORKDAY_RAAS_"+strings.ToUpper(name), value)
	}
	d.sh(`meltano add --from-ref plugin.yml tap-workday-raas;` + meltanoRun)
	d.psql(`create schema python; create table python.workers as table workers; create table python.payments as table payments`)

	var project struct {
		Plugins map[string][]object
		Rest    object `yaml:",inline"`
	}
	check(t, yaml.Unmarshal([]byte(d.read("meltano.yml")), &project))
	tap := project.Plugins["extractors"][0]
	tap["pip_url"] = checkout
	check(t, yaml.Unmarshal([]byte(d.blocks("docs/switching.md", "In Meltano", "yaml")[0]), tap))
	edited, err := yaml.Marshal(project)
	check(t, err)
	d.write("meltano.yml", string(edited))
	d.sh(d.blocks("docs/switching.md", "In Meltano", "sh")[0])
	d.sameTables()
	d.inPostgres(`select count(*) from workers join python.workers as old using ("Employee_ID")
		where workers._sdc_table_version > old._sdc_table_version`, "60")
}
