#!/usr/bin/env bash
# Run a command on the head of a two-node Ray cluster that has no route to anywhere else.
# Usage: unshare --net --pid --fork --mount-proc --kill-child in_cluster.sh PYTHON ARGUMENTS...
# A new cluster listens on every interface and queries cloud metadata, so it is never started outside.
set -euo pipefail
if ! { [ -z "$(ip route)" ] && [ $$ -eq 1 ]; }; then
  echo "run this under unshare" >&2
  exit 1
fi

ray="$(dirname "$1")/ray"
scratch=$(mktemp -d /tmp/ray.XXXX)
trap 'rm -rf "$scratch"' EXIT
export HOME=$scratch RAY_TMPDIR=$scratch RAY_USAGE_STATS_ENABLED=0
echo '{}' > "$HOME/ray_bootstrap_config.yaml"  # with this file, Ray skips its metadata queries

unshare --net sleep infinity &
second=$!
while [ "$(readlink /proc/$second/ns/net)" = "$(readlink /proc/$$/ns/net)" ]; do sleep 0.01; done
on_second() { nsenter --target $second --net "$@"; }
ip link add head type veth peer name node netns $second
ip address add 10.77.0.1/24 dev head
on_second ip address add 10.77.0.2/24 dev node
for link in lo head; do ip link set $link up; done
for link in lo node; do on_second ip link set $link up; done

"$ray" get-auth-token --generate > /dev/null  # both nodes read it from HOME
export CLUSTER=10.77.0.1:6379
node=(--num-cpus 2 --object-store-memory 100000000 --disable-usage-stats)
"$ray" start --head --node-ip-address 10.77.0.1 --port 6379 --include-dashboard false "${node[@]}" > /dev/null
on_second "$ray" start --address $CLUSTER --node-ip-address 10.77.0.2 "${node[@]}" > /dev/null
"$@"
