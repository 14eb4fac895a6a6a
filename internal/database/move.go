package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/seckill/seckill/internal/domain"
	"github.com/seckill/seckill/internal/failpoint"
)

// SliceState is how far a slice has got in leaving a database.
type SliceState string

// The states. Only an owned slice can be written or read.
const (
	Owned SliceState = "owned"
	// Fenced slices can still be taken back.
	Fenced SliceState = "fenced"
	// Given slices are promised to one destination for good. Their rows stay until it owns them.
	Given SliceState = "given"
)

// Move takes some slices from one database to another. Each step names the generation that
// it expects, so a mover that has been overtaken changes nothing.
type Move struct {
	Slices   domain.SliceRange
	From, To *DB
	// State is the slices' at From. Arrived is set once To owns them.
	State      SliceState
	Arrived    bool
	generation int64
}

var errOvertaken = errors.New("another move has changed these slices")

func (m *Move) atThisGeneration() fragment {
	return fragment{`slice BETWEEN ? AND ? AND generation = ?`, []any{m.Slices.First, m.Slices.Last, m.generation}}
}

// Check refuses a move between databases whose tables differ, or are not all known.
func (m *Move) Check(ctx context.Context) error {
	from, fromErr := m.From.describe(ctx)
	to, toErr := m.To.describe(ctx)
	if err := errors.Join(fromErr, toErr); err != nil || maps.EqualFunc(from, to, slices.Equal) {
		return err
	}
	return fmt.Errorf("the columns of %s and %s differ: run `seckill migrate` on both", m.From.Name, m.To.Name)
}

// Fence stops the slices' writes, and returns once the last has ended. Other slices do not wait.
func (m *Move) Fence(ctx context.Context) error {
	m.generation++
	m.State = Fenced
	var s script
	s.add(`UPDATE slices SET state = 'fenced', generation = ? WHERE slice BETWEEN ? AND ? AND state <> 'given' AND generation < ?`,
		m.generation, m.Slices.First, m.Slices.Last, m.generation)
	s.add(`INSERT INTO epochs (epoch) SELECT MAX(epoch) + 1 FROM epochs`)
	if err := m.From.patiently(ctx, func(tx *sql.Tx) error { return s.commit(ctx, tx) }); err != nil {
		return err
	}
	failpoint.Pass(failpoint.AfterFence)
	past, err := collect(ctx, m.From.patient, only[int64], `SELECT epoch FROM epochs WHERE epoch < (`+selectEpoch+`)`)
	// One by one, as a range would lock the newest too.
	for ; len(past) > 0 && err == nil; past = past[1:] {
		_, err = m.From.patient.ExecContext(ctx, `DELETE FROM epochs WHERE epoch = ?`, past[0])
	}
	return err
}

// Release takes the slices back if they are only fenced. It needs no other database.
func (m *Move) Release(ctx context.Context) error {
	return m.From.patiently(ctx, func(tx *sql.Tx) error {
		var s script
		s.add(`UPDATE slices SET state = 'owned' WHERE state = 'fenced' AND slice BETWEEN ? AND ? AND generation <= ?`,
			m.Slices.First, m.Slices.Last, m.generation)
		return s.commit(ctx, tx)
	})
}

// HandOver copies and verifies the rows in one transaction of the destination, which also makes it their
// owner. So it never shows a part of them. The source gives the slices up just before that commit.
func (m *Move) HandOver(ctx context.Context, copied func(table string, rows int64)) error {
	described, err := m.From.describe(ctx)
	if err != nil {
		return err
	}
	return m.To.patiently(ctx, func(tx *sql.Tx) error {
		// These keys keep a second mover out until this one has ended.
		values := repeat(slices.Collect(m.Slices.All()), "(?,?)", ",", func(args []any, slice domain.Slice) []any { return append(args, slice, m.generation) })
		if _, err := execute(ctx, tx, `INSERT INTO slices (slice, generation) VALUES ?`, values); err != nil {
			return err
		}
		for _, table := range storeTables {
			c := tableCopy{storeTable: table, columns: described[table.name], slices: m.Slices, from: m.From.patient, to: tx}
			if err := c.run(ctx, copied); err != nil {
				return fmt.Errorf("table %s: %w", table.name, err)
			}
		}
		failpoint.Pass(failpoint.AfterVerify)
		if err := m.give(ctx); err != nil {
			return err
		}
		failpoint.Pass(failpoint.AfterGive)
		return m.take(ctx, tx)
	})
}

func (m *Move) give(ctx context.Context) error {
	to := m.To.held.Load().id
	return m.From.patiently(ctx, func(tx *sql.Tx) error {
		if _, err := execute(ctx, tx, `UPDATE slices SET state = 'given', destination = ? WHERE state = 'fenced' AND ?`, to, m.atThisGeneration()); err != nil {
			return err
		}
		if err := m.holdGiven(ctx, tx); err != nil {
			return err
		}
		return tx.Commit()
	})
}

// holdGiven keeps the slices given to the destination until the source's transaction ends.
func (m *Move) holdGiven(ctx context.Context, tx *sql.Tx) error {
	given, err := collect(ctx, tx, only[domain.Slice],
		`SELECT slice FROM slices WHERE state = 'given' AND destination = ? AND ? LOCK IN SHARE MODE`, m.To.held.Load().id, m.atThisGeneration())
	if err == nil && len(given) != m.Slices.Count() {
		return errOvertaken
	}
	return err
}

// take puts the stores and sales in the destination's feed of changes, and commits.
func (m *Move) take(ctx context.Context, tx *sql.Tx) error {
	arrived, err := storeTable{"catalog_changes", byStore}.rowsIn(ctx, tx, m.Slices)
	if err != nil {
		return err
	}
	var s script
	s.add(nextCatalogVersion)
	s.add(`UPDATE catalog_changes FORCE INDEX (PRIMARY) SET version = LAST_INSERT_ID() WHERE ?`, arrived)
	if err := s.commit(ctx, tx); err != nil {
		return err
	}
	m.State, m.Arrived = Given, true
	failpoint.Pass(failpoint.AfterTake)
	return nil
}

// CleanUp deletes the source's rows of slices that have arrived, in short transactions. The slices' own
// rows go last, and until then the slices cannot move on.
func (m *Move) CleanUp(ctx context.Context) error {
	for _, table := range storeTables {
		rows, err := table.rowsIn(ctx, m.From.patient, m.Slices)
		for deleted := int64(maxListLength); deleted == maxListLength && err == nil; {
			deleted, err = m.deleteGiven(ctx, `DELETE FROM `+table.name+` WHERE ? LIMIT ?`, rows, maxListLength)
		}
		if err != nil {
			return fmt.Errorf("table %s: %w", table.name, err)
		}
		failpoint.Pass(failpoint.MidCleanUp)
	}
	_, err := m.deleteGiven(ctx, `DELETE FROM slices WHERE ?`, m.atThisGeneration())
	return err
}

func (m *Move) deleteGiven(ctx context.Context, statement string, args ...any) (deleted int64, err error) {
	err = m.From.patiently(ctx, func(tx *sql.Tx) error {
		if err := m.holdGiven(ctx, tx); err != nil {
			return err
		}
		if deleted, err = execute(ctx, tx, statement, args...); err != nil {
			return err
		}
		return tx.Commit()
	})
	return deleted, err
}

// patiently gives work a transaction with no time limit and no ownership check, for work to commit.
func (db *DB) patiently(ctx context.Context, work func(*sql.Tx) error) error {
	tx, err := db.patient.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer rollback(tx)
	return work(tx)
}
