package traffic

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/seckill/seckill/e2e/history"
	"github.com/seckill/seckill/internal/sleep"
)

const (
	// The crowd moves on to the next drop every dropPeriod, so that whenever a
	// fault strikes, something is about to sell out.
	drops      = 4
	dropPeriod = time.Second

	// Shoppers come in waves, to race each other. Once the quota has come, the
	// waves thin out and keep a long fault company.
	waveSize     = 100
	wavePeriod   = 150 * time.Millisecond
	thinWaveSize = 10
	maxBuying    = 128

	regulars = 40 // Shoppers who come back with new keys, and so meet the limits.

	// Scarce items sell out, and Plenty never does.
	rare   = "rare"
	pair   = "pair"
	Plenty = "plenty"

	// boutique is a sale small enough for the linearizability search.
	boutique        = "boutique"
	boutiqueIntents = 120
	boutiquePerWave = 2
)

// Catalogue draws the sales that a Crowd expects. A drop's orders expire within the run.
func Catalogue(rng *rand.Rand) []history.Sale {
	var sales []history.Sale
	for i := range drops {
		sales = append(sales, history.Sale{
			ID:        dropID(i),
			PayWindow: time.Duration(1+rng.IntN(2)) * time.Second,
			Items: []history.Item{
				{SKU: rare, Name: "Rare", Price: 19_900, Stock: 1 + rng.Int64N(10), Limit: 1},
				{SKU: pair, Name: "Pair", Price: 2_550, Stock: 8 + rng.Int64N(16), Limit: 3},
				{SKU: Plenty, Name: "Plenty", Price: 99, Stock: 100_000},
			},
		})
	}
	item := history.Item{SKU: rare, Name: "Rare", Price: 500, Stock: 3 + rng.Int64N(3), Limit: 2}
	return append(sales, drawMarket(rng), history.Sale{ID: boutique, PayWindow: time.Hour, Items: []history.Item{item}})
}

func dropID(i int) string { return fmt.Sprint("drop-", i%drops) }

// Crowd shops in a Catalogue until quota shoppers have come and closing is
// closed. It returns when the last of them has finished, or the context ends.
func (s *Shop) Crowd(ctx context.Context, rng *rand.Rand, quota int, closing <-chan struct{}) {
	var visits sync.WaitGroup
	defer visits.Wait()
	buying := make(chan struct{}, maxBuying)
	opened := time.Now()
	for came, wave := 0, 0; sleep.For(ctx, wavePeriod+s.Lull); wave++ {
		size := waveSize
		if came >= quota {
			select {
			case <-closing:
				return
			default:
				size = thinWaveSize
			}
		}
		for i := range size {
			v := s.drawVisit(rng, int(time.Since(opened)/dropPeriod))
			if i == size-1 {
				// Whatever has sold out, each wave keeps the whole pipeline at work.
				v.lines = []history.Line{{SKU: Plenty, Quantity: 1 + rng.Int64N(5)}}
			}
			if i < boutiquePerWave && wave*boutiquePerWave < boutiqueIntents {
				v = s.drawBoutiqueVisit(rng)
			}
			buying <- struct{}{}
			visits.Go(func() {
				reply := v.buy(ctx)
				<-buying
				if reply.OK() {
					v.followUp(ctx, reply.Order)
				}
			})
		}
		for range size / shoppersPerErrand {
			errand := s.drawErrand(rng)
			visits.Go(func() { errand(ctx) })
		}
		came += size
	}
}

// drawShopper is a newcomer who wants nothing yet.
func (s *Shop) drawShopper(rng *rand.Rand, sale string) visit {
	return visit{
		shop:        s,
		intent:      s.Newcomer(sale),
		doubleClick: rng.IntN(10) == 0,
		impatient:   rng.IntN(10) == 0,
		fate:        fates[rng.IntN(len(fates))],
		jitter:      time.Duration(rng.Int64N(int64(100 * time.Millisecond))),
	}
}

func (s *Shop) drawVisit(rng *rand.Rand, drop int) visit {
	// Some linger at the last two drops, where expiries and cancels free units.
	v := s.drawShopper(rng, dropID(max(0, drop-rng.IntN(5)/2)))
	if rng.IntN(5) == 0 {
		v.intent.Shopper, v.intent.Key = fmt.Sprint("regular-", rng.IntN(regulars)), s.newID("key")
	}
	oneRare, somePairs := history.Line{SKU: rare, Quantity: 1}, history.Line{SKU: pair, Quantity: 1 + rng.Int64N(3)}
	somePlenty := history.Line{SKU: Plenty, Quantity: 1 + rng.Int64N(5)}
	switch roll := rng.IntN(100); {
	case roll < 10:
		v.lines = []history.Line{somePlenty, oneRare, somePairs}
	case roll < 45:
		v.lines = []history.Line{somePairs}
	default:
		v.lines = []history.Line{oneRare}
	}
	return v
}

// drawBoutiqueVisit is by one of a few shoppers who give back whatever they get.
func (s *Shop) drawBoutiqueVisit(rng *rand.Rand) visit {
	return visit{
		shop:        s,
		intent:      history.Intent{Sale: boutique, Shopper: fmt.Sprint("regular-", rng.IntN(4)), Key: s.newID("key")},
		lines:       []history.Line{{SKU: rare, Quantity: 1 + rng.Int64N(2)}},
		doubleClick: rng.IntN(4) == 0,
		fate:        visit.cancel,
	}
}
