package stack

import (
	"iter"
	"maps"
	"slices"
)

// Meaning is a set of things that a stack may be doing, as told by the frames of well-known libraries.
type Meaning uint32

// The meanings.
const (
	// RoundTrip is a request and the wait for its answer.
	RoundTrip Meaning = 1 << iota
	// AwaitsAnswer is the one part of it in which the caller waits for the goroutines of a client.
	AwaitsAnswer
	// AwaitsRequest is a server's wait for a client.
	AwaitsRequest
	// Connects opens a connection, and Handshake secures it.
	Connects
	Handshake
	// AwaitsPool waits for one of a limited number of connections or slots.
	AwaitsPool
	// SharesResult waits for another goroutine that makes the same call, or else makes it.
	SharesResult
	// Paces holds its caller to a rate.
	Paces
	// SyncsDisk waits until data is on the disk.
	SyncsDisk
	// UsesFile reads, writes or opens what cannot be a pipe or a terminal.
	UsesFile

	// These say what kind of peer a round trip is with.
	SQL
	Redis
	HTTP
	GRPC

	CompilesRegexp
	CompilesTemplate
	MakesCompressor
	LoadsTimeZone

	Compresses
	HashesPassword
	GrowsSlice
	JoinsStrings
	Reflects
	Allocates

	// SetUp is work that is usually done once.
	SetUp = CompilesRegexp | CompilesTemplate | MakesCompressor | LoadsTimeZone | Handshake
)

// meanings is the table. A key is a function's exact name, or a package for all of its functions.
// TestEveryRowIsSeenInItsLibrary has real code reach each.
var meanings = map[string]Meaning{
	"net/http.(*Transport).roundTrip": RoundTrip | AwaitsAnswer | HTTP,
	"net/http.(*bodyEOFSignal).Read":  RoundTrip,
	"net/rpc.(*Client).Call":          RoundTrip | AwaitsAnswer,
	"net.(*Resolver).lookupIPAddr":    RoundTrip,
	"net.(*Dialer).DialContext":       RoundTrip | Connects,

	"google.golang.org/grpc/internal/transport.(*ClientStream).waitOnHeader": RoundTrip | AwaitsAnswer | GRPC,
	"google.golang.org/grpc.(*clientStream).RecvMsg":                         RoundTrip | GRPC,

	"database/sql":                     SQL,
	"github.com/jackc/pgx/v5/pgconn":   SQL,
	"github.com/jackc/pgx/v5/pgxpool":  SQL,
	"github.com/redis/go-redis/v9":     Redis,
	"github.com/gomodule/redigo/redis": Redis,

	"internal/poll.(*FD).Accept":   AwaitsRequest,
	"net/http.(*conn).readRequest": AwaitsRequest,
	"net/http.(*body).Read":        AwaitsRequest,

	"net/http.(*Transport).getConn":       Connects,
	"net/http.(*Transport).dialConn":      Connects,
	"crypto/tls.(*Conn).handshakeContext": Handshake,

	"github.com/jackc/pgx/v5/pgconn.ConnectConfig":        Connects,
	"github.com/redis/go-redis/v9.(*baseClient).initConn": Connects,
	"github.com/gomodule/redigo/redis.DialContext":        Connects,

	sqlPool: AwaitsPool,
	"golang.org/x/sync/semaphore.(*Weighted).Acquire":                 AwaitsPool,
	"golang.org/x/sync/errgroup.(*Group).Go":                          AwaitsPool,
	"github.com/redis/go-redis/v9/internal/pool.(*ConnPool).waitTurn": AwaitsPool,
	"github.com/gomodule/redigo/redis.(*Pool).waitVacantConn":         AwaitsPool,

	"golang.org/x/sync/singleflight.(*Group).Do": SharesResult,

	"golang.org/x/time/rate.(*Limiter).wait":           Paces,
	"go.uber.org/ratelimit.(*atomicInt64Limiter).Take": Paces,

	"os.(*File).Sync":                 SyncsDisk,
	"syscall.Fsync":                   SyncsDisk,
	"syscall.Fdatasync":               SyncsDisk,
	"golang.org/x/sys/unix.Fsync":     SyncsDisk,
	"golang.org/x/sys/unix.Fdatasync": SyncsDisk,
	"golang.org/x/sys/unix.Msync":     SyncsDisk,

	"os.(*File).ReadAt":  UsesFile,
	"os.(*File).WriteAt": UsesFile,
	"os.WriteFile":       UsesFile,
	"os.Rename":          UsesFile,

	"regexp.compile":                                CompilesRegexp,
	"text/template.(*Template).Parse":               CompilesTemplate,
	"html/template.escapeTemplate":                  CompilesTemplate,
	"compress/flate.NewWriter":                      MakesCompressor,
	"github.com/klauspost/compress/flate.NewWriter": MakesCompressor,
	"time.LoadLocation":                             LoadsTimeZone,

	"compress/flate.(*Writer).Write":                      Compresses,
	"compress/flate.(*Writer).Flush":                      Compresses,
	"compress/flate.(*Writer).Close":                      Compresses,
	"github.com/klauspost/compress/flate.(*Writer).Write": Compresses,
	"github.com/klauspost/compress/flate.(*Writer).Flush": Compresses,
	"github.com/klauspost/compress/flate.(*Writer).Close": Compresses,

	"crypto/pbkdf2":              HashesPassword,
	"golang.org/x/crypto/argon2": HashesPassword,
	"golang.org/x/crypto/bcrypt": HashesPassword,
	"golang.org/x/crypto/scrypt": HashesPassword,

	"runtime.growslice":     GrowsSlice,
	"runtime.concatstrings": JoinsStrings,
	"reflect":               Reflects,
	"runtime.mallocgc":      Allocates,
}

// KnownNames returns the functions and packages that the tables have a row for, in no order.
func KnownNames() iter.Seq[string] {
	rows := slices.AppendSeq(slices.Collect(maps.Keys(meanings)), maps.Keys(servers))
	return slices.Values(slices.Concat(rows, loggers, instrumentation))
}

// Meaning returns what the table says of a frame.
func (f Frame) Meaning() Meaning { return meaningOf(f.Func) }

var meaningOf = remembered(func(name string) Meaning { return meanings[name] | meanings[Package(name)] })

// Meaning returns all that the table says of the stack's frames.
func (s Stack) Meaning() (all Meaning) {
	for i, f := range s {
		all |= f.Meaning()
		if i > 0 && f.Func == sqlPool && s[i-1].isConnector() {
			all |= Connects
		}
	}
	if all.Has(RoundTrip) {
		all &^= AwaitsRequest // a client reads a response's body with the code that a server reads a request's with
	}
	return all
}

// isConnector takes a callee of database/sql's pool, which calls a driver only to open a connection.
func (f Frame) isConnector() bool {
	return f.Func == "database/sql.dsnConnector.Connect" || InModule(f.Func, f.File)
}

// Has reports whether any of the others is in the set.
func (m Meaning) Has(others Meaning) bool { return m&others != 0 }

// CallKind returns "sql", "redis", "http", "grpc" or "other" for the stack of a round trip.
func (s Stack) CallKind() string {
	kinds := map[Meaning]string{SQL: "sql", Redis: "redis", HTTP: "http", GRPC: "grpc"}
	for _, f := range s {
		if kind, ok := kinds[f.Meaning()&(SQL|Redis|HTTP|GRPC)]; ok {
			return kind
		}
	}
	return "other"
}
