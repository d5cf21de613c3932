# Compiles package testing with the file that GOSCOPE_BENCHMARK_GO names in place of benchmark.go.
if [ "$TOOLEXEC_IMPORTPATH" = testing ]; then
	for arg; do
		shift
		case $arg in benchmark.go | */benchmark.go) arg=$GOSCOPE_BENCHMARK_GO ;; esac
		set -- "$@" "$arg"
	done
fi
# The linker's flag goes here, so that -ldflags in GOFLAGS still holds.
if [ "${1##*/}" = link ] && [ -n "$GOSCOPE_LINKER_FLAG" ] && [ "$2" != -V=full ]; then
	linker=$1
	shift
	set -- "$linker" "$GOSCOPE_LINKER_FLAG" "$@"
fi
exec "$@"
