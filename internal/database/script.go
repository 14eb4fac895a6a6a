package database

import (
	"context"
	"database/sql"
	"strings"
	"time"
)

// script is several statements sent in one round trip, which keeps a sale's lock short.
// Values only ever travel as arguments.
type script struct {
	text  strings.Builder
	args  []any
	scans []func(*sql.Rows) error
}

// fragment is SQL with arguments of its own. Given as an argument, it replaces its placeholder.
type fragment struct {
	text string
	args []any
}

// Longer lists make the optimizer give up on the index.
const maxListLength = 1000

// session is a pool, a transaction, or a read about some stores.
type session interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// add appends a statement that returns no rows.
func (s *script) add(statement string, args ...any) {
	if s.text.Len() > 0 {
		s.text.WriteByte(';')
	}
	for _, arg := range args {
		before, after, _ := strings.Cut(statement, "?")
		s.text.WriteString(before)
		statement = after
		if part, ok := arg.(fragment); ok {
			s.text.WriteString(part.text)
			s.args = append(s.args, part.args...)
		} else {
			s.text.WriteByte('?')
			s.args = append(s.args, arg)
		}
	}
	s.text.WriteString(statement)
}

// read appends a query; scan is called for each of its rows.
func (s *script) read(scan func(*sql.Rows) error, query string, args ...any) {
	s.add(query, args...)
	s.scans = append(s.scans, scan)
}

// exec runs a script of add calls, and returns how many rows its last statement changed.
// It takes only a transaction, so that no write can miss the ownership check.
func (s *script) exec(ctx context.Context, on *sql.Tx) (int64, error) {
	if s.text.Len() == 0 {
		return 0, nil
	}
	result, err := on.ExecContext(ctx, s.text.String(), s.args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// commit runs a transaction's last script and commits in the same round trip, so a process that
// freezes then holds no lock. MySQL stops at a statement that fails.
func (s *script) commit(ctx context.Context, on *sql.Tx) error {
	s.add(commit)
	_, err := s.exec(ctx, on)
	return err
}

// query runs a script of read calls.
func (s *script) query(ctx context.Context, on session) error {
	if s.text.Len() == 0 {
		return nil
	}
	if read, ok := on.(checkedRead); ok {
		return read.run(ctx, s)
	}
	rows, err := on.QueryContext(ctx, s.text.String(), s.args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for _, scan := range s.scans {
		for rows.Next() {
			if err := scan(rows); err != nil {
				return err
			}
		}
		if rows.Err() != nil || !rows.NextResultSet() {
			break
		}
	}
	return rows.Err()
}

// execute runs one statement and returns how many rows it changed.
func execute(ctx context.Context, on *sql.Tx, statement string, args ...any) (int64, error) {
	var s script
	s.add(statement, args...)
	return s.exec(ctx, on)
}

// collect runs one query and returns a value for each row. fields lists where its columns go.
func collect[T any](ctx context.Context, on session, fields func(*T) []any, query string, args ...any) ([]T, error) {
	var all []T
	var s script
	s.read(func(rows *sql.Rows) error {
		var row T
		err := rows.Scan(fields(&row)...)
		all = append(all, row)
		return err
	}, query, args...)
	err := s.query(ctx, on)
	return all, err
}

// only is the fields function of a one-column query.
func only[T any](value *T) []any { return []any{value} }

// repeat spells pattern once for each of a non-empty list; bind appends a row's arguments.
func repeat[T any](rows []T, pattern, separator string, bind func([]any, T) []any) fragment {
	args := make([]any, 0, len(rows)*strings.Count(pattern, "?"))
	for _, row := range rows {
		args = bind(args, row)
	}
	return fragment{text: pattern + strings.Repeat(separator+pattern, len(rows)-1), args: args}
}

// list spells a non-empty list for IN.
func list[T ~string](values []T) fragment {
	return repeat(values, "?", ",", func(args []any, value T) []any { return append(args, string(value)) })
}

// literal spells a time once, for a pattern in which every row has it.
func literal(t time.Time) string { return t.UTC().Format("'2006-01-02 15:04:05.999999'") }

// byAmount groups keys by how much their counters move. A batch over many rows moves them by
// few different amounts, so one UPDATE for each amount replaces one for each row.
func byAmount[K comparable](amounts map[K]int64) map[int64][]K {
	groups := map[int64][]K{}
	for key, amount := range amounts {
		if amount != 0 {
			groups[amount] = append(groups[amount], key)
		}
	}
	return groups
}
