# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh
# Shared by the scripts of this folder, which set $here to it.

root=$(cd "${here:?}/../.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/pmubench

say() {
	echo "vm: $*" >&2
}

misuse() {
	say "$*"
	exit 2
}

# Callers report status 77 as a skip.
unavailable() {
	say "the emulated machine is unavailable: $*"
	exit 77
}

need_packages() {
	grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release ||
		unavailable "it is built from Debian 12's packages, and this is another system"
	"$root/scripts/apt-need" "$@" && return
	[ "$(id -u)" = 0 ] || unavailable "packages are missing, and only root can install them"
	exit 125
}

digest() {
	sha256sum | cut -c 1-16
}

# cached NAME FUNCTION: sets $entry to the cache entry NAME. If that is missing, FUNCTION first
# fills the current directory, which becomes the entry in one rename; $scratch is thrown away.
cached() {
	entry=$cache/$1
	[ ! -d "$entry" ] || return 0
	scratch=$entry.partial
	mkdir -p "$cache" || unavailable "its cache cannot be created"
	(
		flock 9
		[ ! -d "$entry" ] || exit 0
		trap 'rm -rf "$scratch"' EXIT
		trap 'exit 130' INT TERM
		rm -rf "$scratch"
		mkdir -p "$scratch/entry"
		cd "$scratch/entry" || exit
		"$2" >&2
		mv "$scratch/entry" "$entry"
	) 9>"$entry.lock"
}

# private_apt COMMAND ARG...: runs apt-get or apt-cache on the lists of update_private_apt.
private_apt() {
	command=$1
	shift
	"$command" -o Dir::State::Lists="$scratch/apt/lists" -o Dir::Cache="$scratch/apt" \
		-o Dir::Cache::pkgcache=pkgcache.bin -o Acquire::Languages=none \
		-o APT::Sandbox::User=root "$@"
}

# The system's lists may be absent or stale, and are not ours to change, so these go in $scratch.
# A broken third-party source fails the update; the download that follows decides.
update_private_apt() {
	mkdir -p "$scratch/apt/lists/partial"
	private_apt apt-get -qq update || true
}
