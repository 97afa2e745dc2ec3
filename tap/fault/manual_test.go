package fault_test

import (
	"flag"
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/dustin/go-humanize"

	"tap-workday-raas/tap/fault"
)

const root = "../../"

var update = flag.Bool("update", false, "rewrite the table of codes in docs/troubleshooting.md")

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(root + path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestTheTroubleshootingPageListsEveryCode(t *testing.T) {
	const page, marker = "docs/troubleshooting.md", "<!-- The rest is generated: go test ./tap/fault -update -->\n"
	want := "\n| Code | Exit | Meaning | Usual fix |\n|---|---|---|---|\n"
	for _, c := range fault.Codes {
		want += fmt.Sprintf("| `%s` | %d | %s | %s |\n", c.Name, c.Kind.ExitCode(), c.Meaning, c.Fix)
	}
	lead, table, _ := strings.Cut(read(t, page), marker)
	if *update {
		if err := os.WriteFile(root+page, []byte(lead+marker+want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if table != want {
		t.Errorf("%s is stale: run go test ./tap/fault -update", page)
	}
}

// On the page, a figure is followed by its constant: 32 MiB <!-- tap/row/row.go MaxRowSize -->.
func TestTheLimitsPageAgreesWithTheCode(t *testing.T) {
	page := read(t, "docs/limits.md")
	figures := regexp.MustCompile(`([\d,]+(?: [KMG]iB)?)[a-z ]* <!-- (\S+) (\w+) -->`).FindAllStringSubmatch(page, -1)
	if len(figures) != strings.Count(page, ".go ") {
		t.Error("a constant on the page has no figure before it")
	}
	for _, figure := range figures {
		stated, file, name := figure[1], figure[2], figure[3]
		declared := regexp.MustCompile(`\b` + name + ` += ([\d_ <]+)`).FindStringSubmatch(read(t, file))
		if declared == nil {
			t.Errorf("%s has no constant %s", file, name)
			continue
		}
		value, err := types.Eval(token.NewFileSet(), nil, token.NoPos, declared[1])
		if err != nil {
			t.Fatal(err)
		}
		n, _ := constant.Int64Val(value.Value)
		if forms := []string{humanize.Comma(n), strings.Replace(humanize.IBytes(uint64(n)), ".0", "", 1)}; !slices.Contains(forms, stated) {
			t.Errorf("the page says %s, but %s in %s is %s", stated, name, file, strings.Join(forms, " or "))
		}
	}
}
