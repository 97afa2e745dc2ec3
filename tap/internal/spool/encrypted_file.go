package spool

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"os"
	"slices"
	"sync"
	"sync/atomic"
)

// blockSize is the unit in which segments get space in the file: a small spool wastes
// little of one, and a gigabyte needs only a short list of them.
const blockSize = 16 << 10

// block is a position in the file, counted in blocks.
type block uint32

// encryptedFile is the temporary file that a store's segments share, and its key.
type encryptedFile struct {
	disk   *os.File
	cipher cipher.AEAD
	nonces atomic.Uint64 // how many have been used

	readingAhead sync.Mutex // held by the one segment that is reading ahead

	mu    sync.Mutex
	spare []block // freed; the last is used next
	end   block   // the first that was never used
}

func newEncryptedFile() (*encryptedFile, error) {
	key := make([]byte, 32)
	rand.Read(key)
	keyed, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	gcm, err := cipher.NewGCM(keyed)
	if err != nil {
		return nil, err
	}
	file, err := createUnnamed(os.TempDir())
	if err != nil {
		return nil, err
	}
	return &encryptedFile{disk: file, cipher: gcm}, nil
}

// extend adds blocks to a list until it has room for size bytes.
func (f *encryptedFile) extend(blocks []block, size int64) []block {
	f.mu.Lock()
	defer f.mu.Unlock()
	for int64(len(blocks))*blockSize < size {
		if last := len(f.spare) - 1; last >= 0 {
			blocks, f.spare = append(blocks, f.spare[last]), f.spare[:last]
		} else {
			blocks = append(blocks, f.end)
			f.end++
		}
	}
	return blocks
}

// free takes blocks back. They are reused in the same order, so that
// neighbours stay together and can be moved in one system call.
func (f *encryptedFile) free(blocks []block) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, b := range slices.Backward(blocks) {
		f.spare = append(f.spare, b)
	}
}
