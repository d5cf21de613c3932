#!/bin/bash
# Makes shown.zip anew: the recordings behind the output that the manual shows.
# Run it on an idle Linux machine with perf, and then mend the pages that TestShownOutput names.
set -euo pipefail
cd "$(dirname "$0")/../../.."
export GOFLAGS=-trimpath
dir=$(mktemp -d)
trap 'rm -r "$dir"' EXIT
out=$dir/shown

goscope run -o "$out/before" ./examples/hotlock
goscope run -o "$out/after" ./examples/hotlock -fixed
goscope run -o "$out/service" ./examples/slowdep
goscope run -o "$out/catalog" ./examples/catalog
goscope run -o "$out/stuck" ./examples/deadlock || [ $? = 2 ]
goscope run -o "$out/leak" ./examples/leak
goscope run -o "$out/growth" ./examples/heapgrowth
goscope run -o "$out/kernel" -perf -profilers cpu ./examples/syscalls

go build -C otelbridge/example -o "$dir" ./frontend ./stock
exec 3< <("$dir/stock" -o "$out/shop" -http 127.0.0.1:0)
services=$!
read -r stock <&3
exec 4< <("$dir/frontend" -o "$out/shop" -http 127.0.0.1:0 -stock "$stock")
services+=" $!"
read -r frontend <&4
curl --silent --noproxy '*' "$frontend/checkout"
kill $services
wait $services

zip=$PWD/cmd/goscope/testdata/shown.zip
rm -f "$zip"
cd "$out"
zip -qr9D "$zip" .
