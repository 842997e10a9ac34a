#!/usr/bin/env bash
# usage: boot.sh UNPACKED FOLDER
# Runs FOLDER/job.sh under Debian's kernel in qemu, with a V4L2 camera (vivid), a dma-buf heap and
# udmabuf. The guest has no network, and sees this machine's files; it can write only to FOLDER.
# UNPACKED is where ./dev has unpacked the kernel and BusyBox.
set -euo pipefail
PATH=$PATH:/usr/sbin
unpacked=$1
folder=$2
kernel=$(echo "$unpacked"/linux/boot/vmlinuz-*)
release=${kernel##*/vmlinuz-}

initramfs=$folder/initramfs
mkdir -p "$initramfs"/{modules,root}
cp -L "$unpacked/busybox-static/busybox" "$initramfs/"
count=99
while read -r action file _; do
  # Numbered, so that the guest loads each after those that it needs.
  if [[ $action == insmod ]]; then
    count=$((count + 1))
    xz --decompress --stdout --force "$file" >"$initramfs/modules/$count.ko"
  fi
done < <(modprobe --dirname "$unpacked/linux" --set-version "$release" --show-depends --all \
  virtio_pci 9pnet_virtio 9p vivid | awk '!seen[$2]++')

cat >"$initramfs/init" <<'END'
#!/busybox sh
for module in /modules/*; do /busybox insmod "$module"; done
share() { /busybox mount -t 9p -o "trans=virtio,msize=1048576,$3" "$1" "$2"; }
share machine /root ro,cache=loose
/busybox mount -t proc none /root/proc
/busybox mount -t sysfs none /root/sys
/busybox mount -t devtmpfs none /root/dev
/busybox mkdir /root/dev/job /root/dev/shm
/busybox mount -t tmpfs none /root/dev/shm
share job /root/dev/job cache=none
HOME=/dev/shm TMPDIR=/dev/shm PATH=/usr/bin:/bin /busybox chroot /root sh -c 'cd /dev/job && . ./job.sh'
/busybox sync
/busybox reboot -f
END
chmod +x "$initramfs/init"
(cd "$initramfs" && find . | ./busybox cpio -o -H newc) >"$initramfs.cpio"

exec qemu-system-x86_64 -accel tcg -cpu Nehalem -m 1536 -nodefaults -nic none -display none \
  -serial stdio -no-reboot -kernel "$kernel" -initrd "$initramfs.cpio" \
  -append 'console=ttyS0 quiet panic=-1 mitigations=off vivid.node_types=1' \
  -virtfs local,mount_tag=machine,path=/,readonly=on,security_model=none,multidevs=remap \
  -virtfs "local,mount_tag=job,path=$folder,security_model=none" </dev/null
