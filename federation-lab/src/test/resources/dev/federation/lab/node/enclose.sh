# Runs a command in namespaces of its own, and removes its cgroups however it ends.
# The command finds the name of their root in LAB_CGROUP, and an empty /dev/shm for its files.
set -eu
cgroup=federation-lab-$(cat /proc/sys/kernel/random/uuid)
export LAB_CGROUP=$cgroup

hierarchies=$(awk '$3 ~ /^cgroup2?$/ && $2 ~ "^/sys/fs/cgroup" { print $2 }' /proc/mounts)

remove_cgroups() {
  for hierarchy in $hierarchies; do
    # A cgroup is busy until the kernel has ended the last of its processes.
    tries=100
    while [ -d "$hierarchy/$cgroup" ] && ! find "$hierarchy/$cgroup" -depth -type d -exec rmdir {} + 2>/dev/null; do
      tries=$((tries - 1))
      [ $tries -gt 0 ] || { echo "cannot remove $hierarchy/$cgroup" >&2; break; }
      sleep 0.1
    done
  done
}
trap remove_cgroups EXIT

for hierarchy in $hierarchies; do
  mkdir "$hierarchy/$cgroup"
  # On cgroup v1 a new cpuset is empty, and takes no process.
  if [ -f "$hierarchy/cpuset.cpus" ] && [ -f "$hierarchy/tasks" ]; then
    cat "$hierarchy/cpuset.cpus" >"$hierarchy/$cgroup/cpuset.cpus"
    cat "$hierarchy/cpuset.mems" >"$hierarchy/$cgroup/cpuset.mems"
  fi
done

# The inner shell stays as process 1, to reap orphans. When it ends, the kernel ends all the others.
unshare --net --mount --pid --uts --ipc --fork --kill-child --mount-proc sh -ec '
  ip link set lo up
  mount -t tmpfs tmpfs /dev/shm
  "$@"
  exit' sh "$@" &
enclosed=$!
trap 'kill -s KILL $enclosed' TERM
wait $enclosed
