package localserver

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
)

// mysqlServer is an installed server. MySQL and MariaDB differ in how they make
// a data folder and in a few arguments.
type mysqlServer struct {
	path    string
	mariaDB bool
}

func locateMySQL(ctx context.Context) (mysqlServer, error) {
	path, err := mysqlProgram.locate(ctx)
	if err != nil {
		return mysqlServer{}, err
	}
	// The name says nothing: Debian's mysqld is MariaDB.
	version, err := exec.CommandContext(ctx, path, "--no-defaults", "--version").CombinedOutput()
	if err != nil {
		return mysqlServer{}, fmt.Errorf("%s --version: %w: %s", path, err, version)
	}
	return mysqlServer{path: path, mariaDB: bytes.Contains(version, []byte("MariaDB"))}, nil
}

func (s mysqlServer) flavourArgs() []string {
	if s.mariaDB {
		return nil
	}
	// A larger redo log means fewer checkpoints during a rush.
	return []string{"--loose-mysqlx=OFF", "--loose-innodb-redo-log-capacity=1G"}
}

// initialize makes the data folder on the first start.
func (s mysqlServer) initialize(ctx context.Context, f *folder) error {
	return buildOnce(f.path("data"), func(scratch string) error {
		setup := command{program: s.path, dir: f.root, log: f.path("server.log")}
		if !s.mariaDB {
			setup.args = append([]string{"--no-defaults", "--initialize-insecure", "--datadir=" + scratch}, allowRoot()...)
			return setup.run(ctx)
		}
		base, err := s.baseDir()
		if err != nil {
			return err
		}
		script, ok := program{names: []string{"mariadb-install-db"}}.findIn(filepath.Join(base, "bin"), filepath.Join(base, "scripts"))
		if !ok {
			return fmt.Errorf("%s has no mariadb-install-db; run: %s", base, mysqlProgram.installLine())
		}
		// The script splits paths at spaces, so it gets relative ones for our folders.
		setup.program, setup.args = script, []string{
			"--no-defaults", "--basedir=" + base, "--datadir=./" + filepath.Base(scratch), "--tmpdir=../tmp",
			"--skip-test-db", "--skip-name-resolve",
		}
		return setup.run(ctx)
	})
}

// baseDir is the root of the installation, the parent of its bin or sbin.
func (s mysqlServer) baseDir() (string, error) {
	path, err := filepath.EvalSymlinks(s.path)
	return filepath.Dir(filepath.Dir(path)), err
}
