// Package database is the MySQL side of seckill: the one place that decides and remembers.
//
// Transactions run at READ COMMITTED and lock in one order: the epoch, stores, sales, then outbox
// rows. Holding a sale's row gives the sole right to change its stock and placed orders.
package database

import (
	"context"
	"crypto/tls"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/go-sql-driver/mysql"
)

// DB is one MySQL database: one shard.
type DB struct {
	// Name is host and database, safe to log.
	Name string
	// Index is the shard's position in Shards.All.
	Index int

	// pool serves sales, with timeouts on everything. browsing is for the reads that shoppers
	// cause one at a time, so that they cannot starve it. patient is for migrations and audits.
	pool, browsing, patient *sql.DB

	ownership
}

const (
	// Every queue has one batch in flight, so few connections are ever busy.
	poolSize         = 32
	browsingPoolSize = 4
	dialTimeout      = time.Second
	// A COMMIT of its own ignores contexts, so only the socket's timeouts bound it.
	socketTimeout = 10 * time.Second
	// Below the server's wait_timeout, so that the pool drops a connection first.
	maxIdleTime = 3 * time.Second

	sessionSettings = `
		SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED;
		SET time_zone = '+00:00', autocommit = 1, sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION'`
	// wait_timeout is what frees the locks of a process that freezes in mid-transaction.
	servingSettings = sessionSettings + `, innodb_lock_wait_timeout = 2, wait_timeout = 5`
)

func open(dsn string, secure *tls.Config, index int) (*DB, error) {
	config, err := mysql.ParseDSN(dsn)
	if err != nil || config.DBName == "" {
		// The driver's message can quote the password.
		return nil, fmt.Errorf("MySQL DSN %d must look like user:password@tcp(host:3306)/database", index+1)
	}
	if secure != nil {
		// The driver adds the host's name to its own copy.
		config.TLS, config.AllowFallbackToPlaintext = secure, false
	}
	config.InterpolateParams, config.MultiStatements, config.ParseTime, config.RejectReadOnly = true, true, true, true
	config.ClientFoundRows, config.Loc, config.Timeout = false, time.UTC, dialTimeout
	config.MaxAllowedPacket, config.Logger = 0, slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug)
	if err := config.Apply(mysql.TimeTruncate(time.Microsecond), mysql.Charset("utf8mb4", "utf8mb4_bin")); err != nil {
		return nil, err
	}
	patient, patientErr := mysql.NewConnector(config)
	config.ReadTimeout, config.WriteTimeout = socketTimeout, socketTimeout
	serving, servingErr := mysql.NewConnector(config)
	if err := errors.Join(patientErr, servingErr); err != nil {
		return nil, err
	}
	return &DB{
		Name: config.Addr + "/" + config.DBName, Index: index,
		pool:     openPool(serving, servingSettings, poolSize),
		browsing: openPool(serving, servingSettings, browsingPoolSize),
		patient:  openPool(patient, sessionSettings, poolSize),
	}, nil
}

func openPool(connector driver.Connector, settings string, size int) *sql.DB {
	pool := sql.OpenDB(preparedConnector{Connector: connector, settings: settings})
	pool.SetMaxOpenConns(size)
	pool.SetMaxIdleConns(size)
	pool.SetConnMaxIdleTime(maxIdleTime)
	return pool
}

// preparedConnector applies settings once per connection. DSN parameters cannot set the
// isolation level on both MySQL and MariaDB, and setting it per transaction costs a round trip.
type preparedConnector struct {
	driver.Connector
	settings string
}

func (c preparedConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if errors.Is(err, mysql.ErrInvalidConn) || errors.Is(err, driver.ErrBadConn) {
		// The driver gives the cause only to its debug log.
		err = fmt.Errorf("%w (the server hung up during the login: with TLS, it may not trust the client certificate)", err)
	}
	if err != nil {
		return nil, err
	}
	if _, err := conn.(driver.ExecerContext).ExecContext(ctx, c.settings, nil); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return &checkingConn{mysqlConn: conn.(mysqlConn)}, nil
}

// Snapshot runs read on one consistent view of the database. It takes no locks.
func (db *DB) Snapshot(ctx context.Context, read func(*sql.Tx) error) error {
	tx, err := db.patient.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	if err != nil {
		return err
	}
	defer rollback(tx)
	return read(tx)
}
