package keyindex

import (
	"encoding/binary"
	"strconv"
	"testing"

	"github.com/zeebo/xxh3"
	"pgregory.net/rapid"
)

func TestTheIndexAgreesWithAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// Few homes and few shards make long probes, wrap-arounds and growth.
		homes := append(rapid.SliceOfN(rapid.Uint64(), 1, 40).Draw(t, "homes"), 0, 1<<64-1)
		keys := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) (key [16]byte) {
			binary.LittleEndian.PutUint64(key[:], rapid.SampledFrom(homes).Draw(t, "high"))
			key[11], key[15] = rapid.ByteMax(5).Draw(t, "low"), rapid.ByteMax(1).Draw(t, "shard")
			return key
		}), 100, 400).Draw(t, "keys")

		var x Index
		model := map[[16]byte]uint32{}
		for i, key := range keys {
			want, known := model[key]
			if e := x.Find(key); (e != nil) != known || known && e.Position() != want {
				t.Fatalf("key %d: Find gives %+v, want %t at %d", i, e, known, want)
			}
			e, found := x.Add(key)
			if found != known || found && (e.Position() != want || e.Content() != ^uint64(want)) {
				t.Fatalf("key %d: found is %t with %+v, want %t at %d", i, found, *e, known, want)
			}
			model[key] = uint32(i)
			e.Set(uint32(i), ^uint64(i))
		}
	})
}

func TestRepeatsHasEveryRepeatedKeyAndFewOthers(t *testing.T) {
	const rows, repeated = 50_000, 500
	key := func(i int) [16]byte { return xxh3.HashString128(strconv.Itoa(i)).Bytes() }
	repeats := NewRepeats(rows + repeated)
	for i := range rows + repeated {
		repeats.Add(key(i % rows))
	}
	others := 0
	for i := range rows {
		if has := repeats.Has(key(i)); i < repeated && !has {
			t.Fatalf("key %d came twice, and is missed", i)
		} else if i >= repeated && has {
			others++
		}
	}
	if others > rows/20 {
		t.Errorf("%d of %d keys that came once are taken for repeats", others, rows)
	}
}

func TestABitsetCountsAnyStretch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		first, n := rapid.Uint32Max(400).Draw(t, "first"), rapid.Uint32Max(400).Draw(t, "n")
		var b Bitset
		var want int64
		for _, i := range rapid.SliceOfDistinct(rapid.Uint32Max(300), rapid.ID).Draw(t, "members") {
			if b.Add(i); i >= first && i < first+n {
				want++
			}
		}
		if got := b.Count(first, int64(n)); got != want {
			t.Fatalf("counted %d, want %d", got, want)
		}
	})
}
