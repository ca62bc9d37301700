package cluster

import "github.com/berth-dev/berth/internal/manifest"

// An Update is a change to an object that exists, as an installer sends it.
type Update struct {
	Object *manifest.Object
	// Manager is the installer's name in managedFields.
	Manager string
	// Previous is what the installer has sent before, and makes the update a patch. Without it, it is a server-side apply.
	Previous *manifest.Object
	// IsTwoWay means that the patch of a custom resource has only what differs from Previous, as with Helm.
	IsTwoWay bool
	// Forces lets a server-side apply take fields from other managers.
	Forces bool
}
