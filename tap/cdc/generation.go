package cdc

import (
	"crypto/rand"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// generation names one file of the chain.
type generation struct {
	at       int64  // Unix milliseconds, raised if need be so that each file's is above the last one's
	id       string // random, so that no other run's file can be taken for it
	listsAll bool   // it lists all the keys, and not only those of one unit
}

var generationName = regexp.MustCompile(`^(\d{15})-([a-z2-7]{16})(\.all|\.unit)?`)

func parseGeneration(name string) (g generation, ok bool) {
	parts := generationName.FindStringSubmatch(name)
	if parts == nil {
		return g, false
	}
	g.at, _ = strconv.ParseInt(parts[1], 10, 64) // 15 digits always fit
	g.id, g.listsAll = parts[2], parts[3] == ".all"
	return g, true
}

// String is the name in a state.
func (g generation) String() string { return fmt.Sprintf("%015d-%s", g.at, g.id) }

func (g generation) file() string {
	if g.listsAll {
		return g.String() + ".all"
	}
	return g.String() + ".unit"
}

// findChain sorts a listing, and leaves out the files that are not the store's own.
func findChain(names []string) (chain []generation, garbage []string) {
	for _, name := range slices.Sorted(slices.Values(names)) {
		switch g, ok := parseGeneration(name); {
		case !ok:
		case name != g.file():
			garbage = append(garbage, name)
		case g.listsAll:
			garbage, chain = append(garbage, files(chain)...), []generation{g}
		default:
			chain = append(chain, g)
		}
	}
	return chain, garbage
}

func files(chain []generation) (names []string) {
	for _, g := range chain {
		names = append(names, g.file())
	}
	return names
}

// newest is the last file of a chain that has one.
func (s *Store) newest() generation { return s.chain[len(s.chain)-1] }

// next names a file that comes after all the others, and after the state's.
func (s *Store) next() generation {
	at := max(s.Now().UnixMilli(), s.named.at+1)
	if len(s.chain) > 0 {
		at = max(at, s.newest().at+1)
	}
	return generation{at: at, id: strings.ToLower(rand.Text()[:16])}
}
