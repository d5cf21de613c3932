# Compiles package testing with the file that GOSCOPE_BENCHMARK_GO names in place of benchmark.go.
if [ "$TOOLEXEC_IMPORTPATH" = testing ]; then
	for arg; do
		shift
		case $arg in benchmark.go | */benchmark.go) arg=$GOSCOPE_BENCHMARK_GO ;; esac
		set -- "$@" "$arg"
	done
fi
exec "$@"
