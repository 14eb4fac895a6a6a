package database

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"slices"

	"github.com/go-sql-driver/mysql"
)

// Server error numbers.
const (
	errDuplicateKey    = 1062
	errNoSuchTable     = 1146
	errLockWaitTimeout = 1205
	errDeadlock        = 1213
	errIncorrectValue  = 1366
	errCheckViolated   = 3819
)

// A deadlock has a winner, so a second try nearly always passes.
const maxTransactionTries = 5

// transact runs work in a transaction, during which the database owns the slices that it touches.
// It tries again if it loses a deadlock or the driver says that nothing was done, so work must start afresh each time.
// After an error that is not the server's, the outcome is unknown: a script that was sent may yet commit.
func (db *DB) transact(ctx context.Context, touches scope, work func(*sql.Tx) error) (err error) {
	for range maxTransactionTries {
		if err = db.tryTransaction(ctx, &touches, work); errors.Is(err, errNewEpoch) {
			if err := db.reload(); err != nil {
				return err
			}
		} else if !isServerError(err, errDeadlock, errLockWaitTimeout) && !errors.Is(err, driver.ErrBadConn) {
			break
		}
	}
	return err
}

// write is transact for one statement, and returns how many rows it changed.
func (db *DB) write(ctx context.Context, touches scope, statement string, args ...any) (changed int64, err error) {
	err = db.transact(ctx, touches, func(tx *sql.Tx) (err error) {
		changed, err = execute(ctx, tx, statement, args...)
		return err
	})
	return changed, err
}

func (db *DB) tryTransaction(ctx context.Context, touches *scope, work func(*sql.Tx) error) error {
	held, err := db.holdingWith(touches)
	if err != nil {
		return err
	}
	checked := &checkedTx{epoch: held.epoch}
	tx, err := db.pool.BeginTx(context.WithValue(ctx, checkedKey{}, checked), nil)
	if err != nil {
		return err
	}
	defer rollback(tx)
	// After a script's commit, Commit could only report a context that has ended since.
	if err := work(tx); err != nil || checked.committed() {
		return err
	}
	return tx.Commit()
}

// A failed rollback closes the connection, which rolls back too.
func rollback(tx *sql.Tx) { _ = tx.Rollback() }

func isServerError(err error, numbers ...uint16) bool {
	server, ok := errors.AsType[*mysql.MySQLError](err)
	return ok && slices.Contains(numbers, server.Number)
}

// errBadRow marks stored data that cannot be used.
var errBadRow = errors.New("unusable row")

// RowCanCause reports whether one row's data can be behind the error. It lists what can,
// so that every error not thought of counts as an outage and is blamed on no order.
func RowCanCause(err error) bool {
	if server, ok := errors.AsType[*mysql.MySQLError](err); ok {
		// SQLSTATE classes: bad data, broken constraint, a trigger's SIGNAL.
		class := string(server.SQLState[:2])
		return class == "22" || class == "23" || class == "45" || isServerError(err, errIncorrectValue, errCheckViolated)
	}
	return errors.Is(err, errBadRow)
}
