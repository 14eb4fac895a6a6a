package database

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"strings"
)

const (
	selectEpoch  = `SELECT epoch FROM epochs FORCE INDEX (PRIMARY) ORDER BY epoch DESC LIMIT 1`
	beginInEpoch = `START TRANSACTION;` + selectEpoch + ` LOCK IN SHARE MODE`
	commit       = `COMMIT`
)

// checkedKey is the context key of the *checkedTx that BeginTx is to begin.
type checkedKey struct{}

var errNewEpoch = errors.New("slices keep being fenced")

// mysqlConn is what database/sql uses of the driver's connection.
type mysqlConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.NamedValueChecker
	driver.SessionResetter
	driver.Validator
}

// checkingConn gives a transaction its ownership check, and no round trips of its own:
// BEGIN and the check travel with the first query, and COMMIT can with the last script.
type checkingConn struct {
	mysqlConn
	// tx is nil outside a checked transaction.
	tx *checkedTx
}

// checkedTx is a transaction that must run in an epoch.
type checkedTx struct {
	epoch int64
	begun bool
	// ended refuses statements that would run outside the transaction: after a failed check, or the commit.
	ended error
}

func (c *checkingConn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	tx, checked := ctx.Value(checkedKey{}).(*checkedTx)
	if !checked {
		return c.mysqlConn.BeginTx(ctx, options)
	}
	c.tx = tx
	return c, nil
}

func (c *checkingConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	if c.tx == nil || c.tx.begun {
		if err := c.ready(ctx); err != nil {
			return nil, err
		}
		return c.mysqlConn.QueryContext(ctx, query, args)
	}
	rows, err := c.begin(ctx, ";"+query, args)
	if err != nil {
		return nil, err
	}
	if err := rows.(driver.RowsNextResultSet).NextResultSet(); err != nil {
		return nil, errors.Join(err, rows.Close())
	}
	return rows, nil
}

func (c *checkingConn) ExecContext(ctx context.Context, script string, args []driver.NamedValue) (driver.Result, error) {
	if err := c.ready(ctx); err != nil {
		return nil, err
	}
	result, err := c.mysqlConn.ExecContext(ctx, script, args)
	if err == nil && c.tx != nil && strings.HasSuffix(script, commit) {
		c.tx.ended = sql.ErrTxDone
	}
	return result, err
}

func (c *checkingConn) PrepareContext(ctx context.Context, query string) (driver.Stmt, error) {
	if err := c.ready(ctx); err != nil {
		return nil, err
	}
	return c.mysqlConn.PrepareContext(ctx, query)
}

// ready begins a transaction whose first statement is no query, as no write may precede the check.
func (c *checkingConn) ready(ctx context.Context) error {
	switch {
	case c.tx == nil:
		return nil
	case c.tx.begun:
		return c.tx.ended
	}
	rows, err := c.begin(ctx, "", nil)
	if err != nil {
		return err
	}
	return rows.Close()
}

// begin returns rows that stand at the epoch, before those of the queries that follow it.
func (c *checkingConn) begin(ctx context.Context, following string, args []driver.NamedValue) (driver.Rows, error) {
	rows, err := c.mysqlConn.QueryContext(ctx, beginInEpoch+following, args)
	if errors.Is(err, driver.ErrSkip) {
		// Nothing was sent, and database/sql prepares the query next.
		return nil, err
	}
	if err == nil {
		var row [1]driver.Value
		// There is no row if it went while this waited for it.
		if err = rows.Next(row[:]); errors.Is(err, io.EOF) || err == nil && row[0] != c.tx.epoch {
			err = errNewEpoch
		}
		if err != nil {
			_ = rows.Close()
		}
	}
	c.tx.begun, c.tx.ended = true, err
	return rows, err
}

func (c *checkingConn) Commit() error {
	_, err := c.ExecContext(context.Background(), commit, nil)
	// Its error must not pass for the commit's, which decides whether a second try is safe.
	_ = c.Rollback()
	return err
}

// Rollback ends the transaction if the server still has it open.
func (c *checkingConn) Rollback() (err error) {
	if c.tx.begun && !c.tx.committed() {
		_, err = c.mysqlConn.ExecContext(context.Background(), "ROLLBACK", nil)
	}
	c.tx = nil
	return err
}

func (t *checkedTx) committed() bool { return errors.Is(t.ended, sql.ErrTxDone) }
