//go:build !unix

package fix

import "io/fs"

// restoreOwner has nothing to do where a file inherits its rights from its folder.
func restoreOwner(string, fs.FileInfo) {}
