package row

const (
	ChunkSize  = chunkSize
	EagerSize  = eagerSize
	MaxWorkers = maxWorkers
)

var Workers = workers
