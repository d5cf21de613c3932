package lab

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
)

// cluster is a throwaway PostgreSQL server that listens on a socket in a private folder.
type cluster struct {
	dir     string
	host    string // the address that it also listens on, if any
	port    string
	janitor *janitor
}

// clusterScript is a cluster's whole life, so that goscope's death at any point
// still ends in its removal. It runs in the cluster's folder, and $0 has the binaries.
// $1 and $2 are the host and the port.
const clusterScript = `
trap '' PIPE
if "$0/initdb" -D data -U goscope -A trust -E UTF8 --locale=C --no-sync >log 2>&1 </dev/null &&
	printf '%s\n' "listen_addresses = '$1'" "unix_socket_directories = '$PWD'" "port = $2" \
		"max_connections = 600" "fsync = off" >>data/postgresql.conf &&
	"$0/pg_ctl" -D data -w start >>log 2>&1 </dev/null
then
	echo ready
	read _
else
	cat log
fi
"$0/pg_ctl" -D data -w -m immediate stop >/dev/null 2>&1
dir=$PWD
cd / && rm -rf "$dir"
`

var postgresFolders = []string{
	"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/usr/local/pgsql/bin",
	"/opt/homebrew/opt/postgresql*/bin", "/usr/local/opt/postgresql*/bin",
}

// postgresBinaries returns the folder with the server's programs, or "". Most systems keep them off the PATH.
func postgresBinaries() string {
	var candidates []string
	if initdb, err := exec.LookPath("initdb"); err == nil {
		initdb, err = filepath.EvalSymlinks(initdb)
		if err == nil {
			candidates = append(candidates, filepath.Dir(initdb))
		}
	}
	for _, pattern := range postgresFolders {
		dirs, _ := filepath.Glob(pattern)
		slices.Reverse(dirs) // the newest first
		candidates = append(candidates, dirs...)
	}
	for _, dir := range candidates {
		if _, err := exec.LookPath(filepath.Join(dir, "postgres")); err == nil {
			return dir
		}
	}
	return ""
}

// ServePostgres starts a throwaway cluster on a port of the loopback address, where it trusts every client.
func ServePostgres(ctx context.Context, port string) (dsn string, stop func() error, err error) {
	if postgresBinaries() == "" {
		return "", nil, errors.New("PostgreSQL's server is not installed")
	}
	c, err := startClusterAt(ctx, "127.0.0.1", port)
	if err != nil {
		return "", nil, err
	}
	return "postgres://goscope@127.0.0.1:" + port + "/postgres?sslmode=disable", c.close, nil
}

func startCluster(ctx context.Context) (*cluster, error) { return startClusterAt(ctx, "", "5432") }

func startClusterAt(ctx context.Context, host, port string) (*cluster, error) {
	// Not under TMPDIR: a socket's path must be short, and the server's user must be able to reach it.
	dir, err := os.MkdirTemp("/tmp", "goscope-postgres-")
	if err != nil {
		return nil, err
	}
	c := &cluster{dir: dir, host: host, port: port}
	output, err := c.launch()
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	started := make(chan error, 1)
	go func() { started <- awaitCluster(output) }()
	select {
	case err = <-started:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		return nil, errors.Join(err, c.close())
	}
	return c, nil
}

func (c *cluster) launch() (output io.Reader, err error) {
	cmd := exec.Command(shell, "-c", clusterScript, postgresBinaries(), c.host, c.port)
	cmd.Dir = c.dir
	cmd.Env = []string{
		"PATH=/usr/bin:/bin", "LC_ALL=C", "PWD=" + c.dir, "LD_LIBRARY_PATH=" + os.Getenv("LD_LIBRARY_PATH"),
	}
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root
		uid, gid, err := unprivilegedUser()
		if err != nil {
			return nil, err
		}
		if err := os.Chown(c.dir, uid, gid); err != nil {
			return nil, err
		}
		runAs(cmd, uid, gid)
	}
	output, err = cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	c.janitor, err = startJanitor(cmd)
	return output, err
}

func awaitCluster(output io.Reader) error {
	reader := bufio.NewReader(output)
	first, _ := reader.ReadString('\n')
	if first == "ready\n" {
		return nil
	}
	rest, _ := io.ReadAll(reader)
	err := Quoting(errors.New("PostgreSQL did not start"), append([]byte(first), rest...))
	return fmt.Errorf("%w\nname a running database with -dsn", err)
}

func unprivilegedUser() (uid, gid int, err error) {
	for _, name := range []string{"postgres", "nobody"} {
		if account, err := user.Lookup(name); err == nil {
			uid, uidErr := strconv.Atoi(account.Uid)
			gid, gidErr := strconv.Atoi(account.Gid)
			return uid, gid, errors.Join(uidErr, gidErr)
		}
	}
	return 0, 0, errors.New("PostgreSQL cannot run as root, and there is no user postgres or nobody: " +
		"name a running database with -dsn")
}

// dsn spells out what the user's PG variables might otherwise set.
func (c *cluster) dsn() string {
	return "postgres://goscope@/postgres?port=" + c.port + "&sslmode=disable&host=" + url.QueryEscape(c.dir)
}

func (c *cluster) close() error {
	if c.janitor.finish() != nil {
		return fmt.Errorf("could not remove the PostgreSQL cluster in %s: remove it by hand", c.dir)
	}
	return nil
}
