package main

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"tap-workday-raas/tap/config"
)

type object = map[string]any

var codeBlock = regexp.MustCompile("(?s)```(\\w*) ?([^\n]*)\n(.*?)```")

// A block is fenced code. Its mark is what follows the language, and its heading is that of its section.
type block struct{ heading, language, mark, code string }

func blocks(page string) (all []block) {
	for i, section := range strings.Split(page, "\n## ") {
		var heading string
		if i > 0 {
			heading, _, _ = strings.Cut(section, "\n")
		}
		for _, found := range codeBlock.FindAllStringSubmatch(section, -1) {
			all = append(all, block{heading, found[1], found[2], found[3]})
		}
	}
	return all
}

// manual is the text of the README, the changelog and each page, by its path.
func manual(t *testing.T) map[string]string {
	t.Helper()
	paths, err := filepath.Glob("../../docs/*.md")
	if err != nil || paths == nil {
		t.Fatal("no pages:", err)
	}
	pages := map[string]string{}
	for _, path := range append(paths, filepath.FromSlash("../../README.md"), filepath.FromSlash("../../CHANGELOG.md")) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[path] = strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	return pages
}

func TestExamplesOfSettingsLoad(t *testing.T) {
	for path, text := range manual(t) {
		for _, b := range blocks(text) {
			if err := load(b.language, b.code); err != nil {
				t.Errorf("%s: %v\n%s", path, err, b.code)
			}
		}
	}
}

// load reads a code block that holds a Meltano config, or all or part of a config.
func load(language, code string) error {
	var example struct{ Config object }
	var err error
	switch {
	case language == "yaml" && strings.HasPrefix(code, "config:"):
		err = yaml.Unmarshal([]byte(code), &example)
	case language != "json":
		return nil
	case strings.HasPrefix(code, "{"):
		err = json.Unmarshal([]byte(code), &example.Config)
	default:
		err = json.Unmarshal([]byte("{"+code+"}"), &example.Config)
	}
	if err != nil {
		return err
	}
	return loadSettings(example.Config)
}

// loadSettings takes those of the top level or of one report, and adds what an example leaves out.
func loadSettings(settings object) error {
	whole := object{"hostname": "wd.example.com", "tenant": "acme", "username": "ISU", "password": "secret"}
	if settings["reports"] != nil {
		maps.Copy(whole, settings)
	} else {
		if settings["report_url"] == nil && settings["files"] == nil {
			settings["report_url"] = "owner/Workers"
		}
		whole["reports"] = []object{settings}
	}
	doc, err := json.Marshal(whole)
	if err != nil {
		return err
	}
	_, err = config.Parse(doc)
	return err
}

// commandLine finds the tap's arguments, up to a pipe, a redirection or a comment.
var commandLine = regexp.MustCompile("(?m)(?:^(?:\\s*|\\$ )|`)(?:go run )?(?:[\\w./]*/)?(?:tap|source)-workday-raas ([^|>&#`\n]+)")

func TestCommandLinesParse(t *testing.T) {
	texts := manual(t)
	texts["--help"] = description
	for _, command := range newParser(&commands{}).Model.Children {
		if texts[command.Name+" --help"] = command.Detail; !commandLine.MatchString(command.Detail) {
			t.Errorf("%s --help has no example", command.Name)
		}
	}
	for place, text := range texts {
		for _, line := range commandLine.FindAllStringSubmatch(text, -1) {
			if _, err := newParser(&commands{}).Parse(strings.Fields(line[1])); err != nil {
				t.Errorf("%s: %s: %v", place, line[0], err)
			}
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	pages := manual(t)
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`) // with no colon, and so relative
	for path, text := range pages {
		for _, found := range link.FindAllStringSubmatch(codeBlock.ReplaceAllString(text, ""), -1) {
			target, anchor := path, found[2]
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(path), found[1])
			}
			if _, err := os.Stat(target); err != nil || anchor != "" && !slices.Contains(anchors(pages[target]), anchor) {
				t.Errorf("%s: %s leads nowhere", path, found[0])
			}
		}
	}
}

func TestTheIndexHasEveryPage(t *testing.T) {
	_, index, _ := strings.Cut(readAll(t, "../../README.md"), "\n## Manual\n")
	for path := range manual(t) {
		if name := filepath.Base(path); name != "README.md" && !strings.Contains(index, name+")") {
			t.Errorf("the README's index lacks %s", name)
		}
	}
}

func TestPagesThatTheCodeNamesExist(t *testing.T) {
	pages, mention := manual(t), regexp.MustCompile(`docs/[\w-]+\.md`)
	for _, pattern := range []string{"*.yaml", "Dockerfile", "docs/*.yml", "docs/examples/*.*", "*/*.go", "*/*/*.go", "*/*/*/*.go", "tap/config/*.json"} {
		for _, name := range mention.FindAllString(readAll(t, "../../"+pattern), -1) {
			if pages[filepath.FromSlash("../../"+name)] == "" {
				t.Errorf("%s names %s, which does not exist", pattern, name)
			}
		}
	}
}

// anchors names a page's headings as GitHub does.
func anchors(page string) (names []string) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return names
}
