package admission

import (
	"sync"

	"github.com/bits-and-blooms/bloom/v3"

	"github.com/seckill/seckill/internal/domain"
)

const (
	// A false positive costs three reads, which is as much as twenty orders.
	falsePositiveRate = 0.00005
	// Each layer is larger than the last, so a quiet sale stays small and a huge one has few layers.
	firstLayerSize = 512
	layerGrowth    = 16
	maxLayerSize   = 4 << 20
)

// roll is a growing Bloom filter of the shoppers behind a sale's reservations, or behind its carts.
type roll struct {
	mu sync.RWMutex
	// through is the sequence number up to which nobody is missing.
	through    int64
	layers     []*bloom.BloomFilter
	size, used uint
}

// add notes who is behind the seq-th row.
func (r *roll) add(shopper domain.ShopperID, seq int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.put(shopper)
	if seq == r.through+1 {
		r.through = seq
	}
}

// addAll notes everyone who was missing up to a sequence number.
func (r *roll) addAll(shoppers []domain.ShopperID, through int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, shopper := range shoppers {
		r.put(shopper)
	}
	r.through = max(r.through, through)
}

func (r *roll) put(shopper domain.ShopperID) {
	if r.used == r.size {
		r.size, r.used = min(max(firstLayerSize, r.size*layerGrowth), maxLayerSize), 0
		r.layers = append(r.layers, bloom.NewWithEstimates(r.size, falsePositiveRate))
	}
	if !r.layers[len(r.layers)-1].TestAndAddString(string(shopper)) {
		r.used++
	}
}

// mayInclude is false only if the shopper is behind none of the first asOfSeq rows.
func (r *roll) mayInclude(shopper domain.ShopperID, asOfSeq int64) bool {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if r.through < asOfSeq {
		return true
	}
	for _, layer := range r.layers {
		if layer.TestString(string(shopper)) {
			return true
		}
	}
	return false
}

func (r *roll) completeThrough() int64 {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.through
}
