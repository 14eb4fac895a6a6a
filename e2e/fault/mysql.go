package fault

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/seckill/seckill/e2e/cluster"
	"github.com/seckill/seckill/internal/sleep"
)

func mysqlFaults() []Fault {
	toMySQL := func(s Scene) *cluster.Link { return s.MySQLLink }
	return []Fault{
		{"mysql-killed", mysqlServer, killMySQL},
		{"mysql-stalled", mysqlServer, stall(toMySQL)},
		{"mysql-cut-during-commit", mysqlServer, snag(toMySQL, "commit")},
		{"mysql-deadlocks", mysqlServer, deadlock},
		{"mysql-read-only", mysqlServer, makeReadOnly},
		{"poison-rows", mysqlServer, poisonRegulars},
	}
}

// killMySQL does not hold: crash recovery is outage enough.
func killMySQL(ctx context.Context, s Scene) (bool, error) {
	s.MySQL.Kill()
	return true, s.MySQL.Restart(ctx)
}

func makeReadOnly(ctx context.Context, s Scene) (bool, error) {
	if err := s.Exec(ctx, "SET GLOBAL read_only = ON"); err != nil {
		return false, err
	}
	s.hold(ctx)
	return true, s.Exec(ctx, "SET GLOBAL read_only = OFF")
}

// Poison makes MySQL refuse the orders of shoppers whose ids match a LIKE pattern.
func Poison(ctx context.Context, c *cluster.Cluster, shoppers string) (repair func() error, err error) {
	err = c.Exec(ctx, `
		CREATE TRIGGER poison BEFORE INSERT ON orders FOR EACH ROW
		IF NEW.shopper_id LIKE '`+shoppers+`' THEN
			SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'poisoned by the fault suite';
		END IF`)
	return func() error { return c.Exec(ctx, "DROP TRIGGER poison") }, err
}

// poisonRegulars is repaired long before the retry cap.
func poisonRegulars(ctx context.Context, s Scene) (bool, error) {
	repair, err := Poison(ctx, s.Cluster, "regular-%")
	if err != nil {
		return false, err
	}
	fired := awaitTrip(ctx, func() (failed bool, err error) {
		err = s.DB.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM outbox_failures)").Scan(&failed)
		return failed, err
	})
	return fired, repair()
}

func deadlock(ctx context.Context, s Scene) (bool, error) {
	count := func() (n int64, err error) {
		err = s.DB.QueryRowContext(ctx, "SELECT `COUNT` FROM information_schema.INNODB_METRICS WHERE NAME = 'lock_deadlocks'").Scan(&n)
		return n, err
	}
	before, err := count()
	if err := errors.Join(err, s.Exec(ctx, "CREATE TABLE ballast (n INT)")); err != nil {
		return false, err
	}
	const errDeadlock = 1213
	after := before
	for began := time.Now(); time.Since(began) < s.Hold || after == before && time.Since(began) < tripTimeout; {
		if err := lockBackwards(ctx, s.DB); err != nil && !errors.Is(err, &mysql.MySQLError{Number: errDeadlock}) {
			return false, err
		}
		sleep.For(ctx, 100*time.Millisecond)
		if after, err = count(); err != nil {
			return false, err
		}
	}
	return after > before, nil
}

// lockBackwards takes items before sales, against the product's order. InnoDB
// undoes the lighter transaction, and the ballast makes that the product's.
func lockBackwards(ctx context.Context, db *sql.DB) error {
	tx, err := db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	if err != nil {
		return err
	}
	defer tx.Rollback()
	for _, statement := range []string{
		"INSERT INTO ballast VALUES (0)" + strings.Repeat(",(0)", 1000),
		"SELECT SUM(stock) FROM items FOR UPDATE",
		"DO SLEEP(0.15)",
		"SELECT SUM(seq) FROM sales FOR UPDATE",
	} {
		if _, err := tx.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}
