# Runs containerd and a kubelet. Start it inside enclose.sh, in a mount namespace of its own.
# Arguments: the node's name, the kubelet, its kubeconfig, the CNI plugins, and names for two images.
set -eu
umask 022
name=$1 kubelet=$2 kubeconfig=$3 plugins=$4 image=$5 pause=$6
cgroup=${LAB_CGROUP:?a node runs only inside enclose.sh}
# The kubelet refuses a loopback address as its own.
address=192.0.2.1

mount --make-rshared /
for directory in /run /var/lib /var/log; do
  mount -t tmpfs tmpfs $directory
done
ip address add $address/32 dev lo
mkdir -p /run/node/cni /run/node/image/root/bin
cd /run/node

# The kubelet insists on these values. It is shown files that hold them, and the machine keeps its own.
for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
  kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
  file=$(mktemp -p .)
  echo "${setting#*=}" >"$file"
  mount --bind "$file" "/proc/sys/${setting%=*}"
done

cat >cni/pods.conflist <<END
{"cniVersion": "0.4.0", "name": "pods",
 "plugins": [{"type": "bridge", "bridge": "pods", "ipam": {"type": "host-local", "subnet": "198.51.100.0/24"}}]}
END

cat >containerd.toml <<END
version = 2
root = "/var/lib/containerd"
state = "/run/containerd"
# That plugin would create /opt/containerd.
disabled_plugins = ["io.containerd.internal.v1.opt"]
[grpc]
address = "/run/containerd/containerd.sock"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "$pause"
disable_apparmor = true
restrict_oom_score_adj = true
[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = "$plugins"
conf_dir = "/run/node/cni"
END
containerd --config containerd.toml &

# Both images are BusyBox, with a command that waits. The pause image does not run as root.
cd image
cp "$(command -v busybox)" root/bin/busybox
for applet in $(busybox --list | grep -vx busybox); do
  ln -s busybox "root/bin/$applet"
done
tar -C root -cf layer.tar .
for user in 0 65535; do
  cat >config-$user.json <<END
{"os": "linux", "architecture": "$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')",
 "config": {"User": "$user", "Env": ["PATH=/bin"], "Cmd": ["sh", "-c", "trap exit TERM; sleep 86400 & wait"]},
 "rootfs": {"type": "layers", "diff_ids": ["sha256:$(sha256sum layer.tar | cut -d ' ' -f 1)"]}}
END
done
cat >manifest.json <<END
[{"Config": "config-0.json", "RepoTags": ["$image"], "Layers": ["layer.tar"]},
 {"Config": "config-65535.json", "RepoTags": ["$pause"], "Layers": ["layer.tar"]}]
END
tar -cf ../image.tar manifest.json config-*.json layer.tar
cd ..
until [ -S /run/containerd/containerd.sock ]; do
  kill -0 $!
  sleep 0.1
done
ctr --address /run/containerd/containerd.sock --namespace k8s.io images import image.tar

cat >kubelet.yaml <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
address: $address
healthzPort: 0
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
cgroupDriver: cgroupfs
cgroupRoot: /$cgroup
oomScoreAdj: 0
protectKernelDefaults: true
makeIPTablesUtilChains: false
failSwapOn: false
resolvConf: ""
# A kubelet serves only the newest file of a log, and by default starts another after 10 MiB.
containerLogMaxSize: 200Mi
volumePluginDir: /var/lib/volume-plugins
END
exec "$kubelet" --config kubelet.yaml --kubeconfig "$kubeconfig" --hostname-override "$name" --node-ip $address
