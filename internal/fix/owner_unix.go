//go:build unix

package fix

import (
	"io/fs"
	"os"
	"syscall"
)

// restoreOwner gives a file back that root has replaced, as in a container with the user's folder mounted.
func restoreOwner(path string, before fs.FileInfo) {
	if stat, isKnown := before.Sys().(*syscall.Stat_t); isKnown {
		_ = os.Chown(path, int(stat.Uid), int(stat.Gid)) // no other user may
	}
}
