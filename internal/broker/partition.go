package broker

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/seckill/seckill/internal/failpoint"
	"github.com/seckill/seckill/internal/sleep"
)

const (
	// Some 2,500 events: one transaction's worth, and all that a partition holds in memory.
	fetchBytes = 1 << 20
	fetchWait  = 500 * time.Millisecond
	// A crash repeats at most this much work, which dedup makes harmless. Until then it also counts as lag.
	commitEvery = 250 * time.Millisecond
)

// partitionReader fetches, handles and commits one partition for one generation.
// A fetch returns whatever has arrived, so it is the batch, and nothing waits for one to fill.
type partitionReader struct {
	broker     *Broker
	generation *kafka.Generation
	topic      string
	partition  int

	// next is the first offset that is not yet handled.
	next        int64
	uncommitted bool
	committedAt time.Time
}

// MoreWaits reports whether the records are so near a full fetch that their partition is behind.
func MoreWaits(records []Record) bool {
	size := 0
	for _, record := range records {
		size += len(record.Value)
	}
	return size >= fetchBytes/2
}

func (r *partitionReader) run(ctx context.Context, handle Handler) {
	defer r.commit()
	for ctx.Err() == nil {
		records, err := r.fetch(ctx)
		if err == nil && len(records) > 0 {
			if err = handle(ctx, records); err == nil {
				r.next, r.uncommitted = records[len(records)-1].Offset+1, true
			}
		}
		if err != nil && ctx.Err() == nil {
			_ = warn("a partition is waiting", err)
			sleep.For(ctx, retryPause)
		}
		if time.Since(r.committedAt) >= commitEvery {
			r.commit()
		}
	}
}

func (r *partitionReader) fetch(ctx context.Context) ([]Record, error) {
	response, err := r.broker.client.Fetch(ctx, &kafka.FetchRequest{
		Topic: r.topic, Partition: r.partition, Offset: r.next, MinBytes: 1, MaxBytes: fetchBytes, MaxWait: fetchWait,
	})
	if err != nil {
		return nil, err
	}
	if errors.Is(response.Error, kafka.OffsetOutOfRange) {
		// The topic was cut short or made again.
		r.next, r.uncommitted = kafka.FirstOffset, false
	}
	var records []Record
	for response.Error == nil {
		record, err := response.Records.ReadRecord()
		if errors.Is(err, io.EOF) {
			return records, nil
		}
		if err != nil {
			return nil, err
		}
		key, keyErr := readAndRelease(record.Key)
		value, err := readAndRelease(record.Value)
		if err := cmp.Or(keyErr, err); err != nil {
			return nil, err
		}
		// A fetch starts at the batch that holds the offset.
		if record.Offset >= r.next {
			records = append(records, Record{Partition: r.partition, Offset: record.Offset, Key: key, Value: value})
		}
	}
	return nil, response.Error
}

// Closing a record's bytes lets the client use its buffers again.
func readAndRelease(bytes kafka.Bytes) ([]byte, error) {
	if bytes == nil {
		return nil, nil
	}
	all, err := kafka.ReadAll(bytes)
	return all, cmp.Or(err, bytes.Close())
}

func (r *partitionReader) commit() {
	if !r.uncommitted {
		return
	}
	failpoint.Pass(failpoint.BeforeOffsetCommit)
	err := r.generation.CommitOffsets(map[string]map[int]int64{r.topic: {r.partition: r.next}})
	r.uncommitted, r.committedAt = warn("offsets are not committed yet", err) != nil, time.Now()
}
