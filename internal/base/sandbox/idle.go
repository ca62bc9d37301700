package sandbox

import (
	"runtime"
	"slices"
	"sync"
)

// idle has the children that wait for their next job, since to start one takes longer than most jobs do.
var idle struct {
	sync.Mutex
	children []*process
}

// reuseOrStart returns the child that was used last for an assignment, or else a new one.
func reuseOrStart(wanted assignment) (*process, error) {
	idle.Lock()
	for i, child := range slices.Backward(idle.children) {
		if child.assignment == wanted {
			idle.children = slices.Delete(idle.children, i, i+1)
			idle.Unlock()
			return child, nil
		}
	}
	idle.Unlock()
	return start(wanted)
}

// keep ends the child that has waited longest, if there are too many.
func keep(child *process) {
	idle.Lock()
	defer idle.Unlock()
	if idle.children = append(idle.children, child); len(idle.children) > runtime.GOMAXPROCS(0)+1 {
		go idle.children[0].end() //nolint:errcheck // it has answered
		idle.children = idle.children[1:]
	}
}
