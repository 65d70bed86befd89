#!/usr/bin/env bash
# How these files were made, from simulated rows: `make.sh PROGRAM`. Never run it here again; copy it for a new format.
# The keys and credentials among them guard nothing but this test's hub on loopback.
set -euo pipefail
confero=$(realpath "$1")
cd "$(dirname "$0")"

awk 'BEGIN {
    print "site,size,gappy,day,colour,y"
    split("red green blue", colours)
    for (row = 0; row < 120; row++) {
        size = 4 * (row % 2) + sin(row)
        printf "%s,%.3f,%s,2024-%02d-%02d,%s,%.3f\n", row % 2 ? "south" : "north", size, row % 7 ? row % 11 : "",
            row % 12 + 1, row % 28 + 1, colours[row % 3 + 1], 2 * size + row % 3 + cos(3 * row) / 5
    }
}' > rows.csv
head -5 rows.csv > queries.csv
grep -v south rows.csv | "$confero" train - --target y --ignore site --name north --out north.model --width 8
grep -v north rows.csv | "$confero" train - --target y --ignore site --name south --out south.model --width 8 \
    --recipe thesis --noise dropconnect --learning-rate 0.01
"$confero" predict queries.csv --model north.model --model south.model --explain --level 0.5 --out predictions.csv

cat > plan.toml <<PLAN
rules = ["familiarity", "d-ens-norm", "mean"]
training = { recipe = "thesis", epochs = 20, width = 8 }
dataset = [{ name = "rows", file = "rows.csv", target = "y", site-column = "site" }]
PLAN
"$confero" study plan.toml --data . --out study
rm study/report.html study/tables.*

url=https://localhost:29471
"$confero" hub init --state hub --url $url
"$confero" hub token analyst --state hub > token
"$confero" hub invite south --state hub > /dev/null
"$confero" hub serve --state hub & hub=$!
sleep 2
"$confero" hub invite north --state hub | "$confero" site join - --state north
"$confero" hub cap north 0.75 --state hub
printf 'version = 1\n\n[budget]\ntotal = 10\n' > north/policy.toml
"$confero" site serve --state north --model north.model & site=$!
sleep 2
CONFERO_TOKEN=$(cat token) "$confero" predict queries.csv --hub $url --ca hub/ca.pem
kill $site && wait $site
kill $hub && wait $hub
"$confero" site audit --state north --json > audit.json
rm hub/serve.lock
