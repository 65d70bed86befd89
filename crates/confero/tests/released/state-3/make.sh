#!/usr/bin/env bash
# How this folder was made, with release 0.3 as `confero`, from the simulated hospitals of the tutorial.
# Never run it here again; copy it for a new format. Its keys and tokens guard nothing but a test's hub on loopback.
set -euo pipefail
cd "$(dirname "$0")"
hospitals=../../../../../examples/hospitals
url=https://localhost:29471
hub="--hub $url --ca hub/ca.pem"
small="--dictionary dictionary.json --width 8 --depth 1"

cp $hospitals/dictionary.json .
head -n 151 $hospitals/south.csv > south.csv
{ head -n 1 south.csv; tail -n 150 $hospitals/south.csv; } > east.csv
{ head -n 1 south.csv; sed -n 152,191p $hospitals/south.csv; } > member.csv
cut -d, -f2-6 east.csv > public.csv
head -n 4 public.csv > queries.csv

confero hub init --url $url --dictionary dictionary.json --state hub
confero hub epsilon 8 --state hub
confero hub exact refuse --state hub
confero hub serve --state hub 2> hub.log --listen 127.0.0.1:29471 &
until grep -q listening hub.log; do sleep 1; done
confero hub token member --state hub > token
export CONFERO_TOKEN=$(cat token)

for site in south east; do
  confero train $site.csv $small --epsilon 3 --out $site.model
  confero hub invite $site --state hub | confero site join - --state $site
  printf 'version = 1\nbudget.epsilon = 4\n' > $site/policy.toml
  confero site serve --model $site.model --state $site 2> $site.log &
  until grep -q serving $site.log; do sleep 1; done
done
confero predict queries.csv $hub --explain --out through-hub.csv
confero learn member.csv $small --epsilon 1 --state member --budget 100 --dry-run drawn.csv
confero learn member.csv $small --queries public.csv --dry-run asked.csv
confero site answer asked.csv --model south.model --state south --client member --out reply.json

# It is stopped once the answers have come, before it has learned from them.
confero learn member.csv $small --queries public.csv $hub --out learned.model --epochs 100000 &
until grep -qs answered learned.model.answers; do sleep 0.1; done
kill $(jobs -p)
wait || true
confero site audit --state south --json > audit.json
rm -f ./*.log south.csv east.csv asked.csv ./*/serve.lock
