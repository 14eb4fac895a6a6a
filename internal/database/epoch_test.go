package database

import (
	"context"
	"database/sql"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/seckill/seckill/internal/testserver"
)

func openWithNotes(t *testing.T) (db *DB, notes func() []int) {
	t.Helper()
	shards, err := Open(testserver.New(t).MySQLDSN, nil)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, shards.Close()) })
	require.NoError(t, shards.Migrate(t.Context()))
	db = shards.All()[0]
	_, err = db.patient.ExecContext(t.Context(), `CREATE TABLE notes (n INT PRIMARY KEY)`)
	require.NoError(t, err)
	return db, func() []int {
		stored, err := collect(t.Context(), db.patient, only[int], `SELECT n FROM notes ORDER BY n`)
		require.NoError(t, err)
		return stored
	}
}

func TestNoWritePassesAFenceWhateverComesFirst(t *testing.T) {
	for name, first := range map[string]func(*sql.Tx){
		"the write": func(*sql.Tx) {},
		"a query whose error is ignored": func(tx *sql.Tx) {
			_, _ = collect(t.Context(), tx, only[int], `SELECT ?`, 1)
		},
	} {
		t.Run(name, func(t *testing.T) {
			db, notes := openWithNotes(t)
			require.NoError(t, db.reload())
			_, err := db.patient.ExecContext(t.Context(), `UPDATE slices SET state = 'fenced'; INSERT INTO epochs VALUES (100)`)
			require.NoError(t, err)
			var touched scope
			touched.add(0)

			err = db.transact(t.Context(), touched, func(tx *sql.Tx) error {
				first(tx)
				var s script
				s.add(`INSERT INTO notes VALUES (1)`)
				return s.commit(t.Context(), tx)
			})

			require.Error(t, err)
			require.Empty(t, notes())
		})
	}
}

func TestScriptCommitsAllOrNothingAndEndsItsTransaction(t *testing.T) {
	db, notes := openWithNotes(t)
	insertTwo := func(a, b int) func(*sql.Tx) error {
		return func(tx *sql.Tx) error {
			if _, err := collect(t.Context(), tx, only[int], `SELECT n FROM notes FOR UPDATE`); err != nil {
				return err
			}
			var s script
			s.add(`INSERT INTO notes VALUES (?)`, a)
			s.add(`INSERT INTO notes VALUES (?)`, b)
			return s.commit(t.Context(), tx)
		}
	}

	require.True(t, isServerError(db.transact(t.Context(), noStore, insertTwo(1, 1)), errDuplicateKey))
	require.True(t, isServerError(db.transact(t.Context(), noStore, func(tx *sql.Tx) error {
		_, err := collect(t.Context(), tx, only[int], `SELECT n FROM missing`)
		return err
	}), errNoSuchTable))
	require.NoError(t, db.transact(t.Context(), noStore, func(*sql.Tx) error { return nil }))
	require.NoError(t, db.transact(t.Context(), noStore, insertTwo(2, 3)))
	require.ErrorIs(t, db.transact(t.Context(), noStore, func(tx *sql.Tx) error {
		require.NoError(t, insertTwo(4, 5)(tx))
		_, err := execute(t.Context(), tx, `INSERT INTO notes VALUES (6)`)
		return err
	}), sql.ErrTxDone)

	ctx, giveUp := context.WithCancel(t.Context())
	require.NoError(t, db.transact(ctx, noStore, func(tx *sql.Tx) error {
		defer giveUp()
		return insertTwo(7, 8)(tx)
	}), "a deadline that passes after the commit changes nothing")

	require.Equal(t, []int{2, 3, 4, 5, 7, 8}, notes())
}

func TestWriteOnADemotedConnectionIsMadeOnceOnAnother(t *testing.T) {
	db, notes := openWithNotes(t)
	require.NoError(t, db.reload())
	db.pool.SetMaxOpenConns(1)
	_, err := db.pool.ExecContext(t.Context(), `SET SESSION TRANSACTION READ ONLY`)
	require.NoError(t, err)

	tries := 0
	require.NoError(t, db.transact(t.Context(), noStore, func(tx *sql.Tx) error {
		tries++
		var s script
		s.add(`INSERT INTO notes VALUES (?)`, tries)
		return s.commit(t.Context(), tx)
	}))

	require.Equal(t, []int{2}, notes())
}
