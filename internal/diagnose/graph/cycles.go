package graph

import (
	"math"
	"slices"
)

// cycles returns the strongly connected components that have a cycle, among all that some nodes lead to. It is Tarjan's algorithm.
func cycles[N comparable](nodes []N, next func(N) []N) [][]N {
	var components [][]N
	var stack []N
	// position is that on the stack, counted from 1. It is finished for a node whose component is known.
	const finished = math.MaxInt
	position := map[N]int{}

	var visit func(node N) (lowest int)
	visit = func(node N) int {
		if at := position[node]; at != 0 {
			return at
		}
		stack = append(stack, node)
		own := len(stack)
		position[node] = own
		lowest := finished
		for _, other := range next(node) {
			lowest = min(lowest, visit(other))
		}
		if lowest < own {
			return lowest
		}
		members := slices.Clone(stack[own-1:])
		stack = stack[:own-1]
		for _, member := range members {
			position[member] = finished
		}
		if lowest == own {
			components = append(components, members)
		}
		return finished
	}
	for _, node := range nodes {
		visit(node)
	}
	return components
}

func setOf[N comparable](nodes []N) map[N]bool {
	set := make(map[N]bool, len(nodes))
	for _, node := range nodes {
		set[node] = true
	}
	return set
}
