package message

import (
	"regexp"
	"strconv"
)

// filterKinds are the reasons of the scheduler's filters, the narrow ones first.
var filterKinds = []Kind{
	InsufficientResource, TooManyPods, NodeCordoned, TaintNotTolerated, VolumeElsewhere, NodeAffinityNotMet, AntiAffinityNotMet,
	PodAffinityNotMet, TopologySpreadNotMet, HostPortTaken, ClaimUnbound, TooManyVolumes, ClaimInUse, NoStorageCapacity,
}

var (
	// Commas join the reasons, and a taint may hold one too.
	nodeCount = regexp.MustCompile(`(?:^|, )(\d+) `)
	// The scheduler goes on to say why preemption does not help.
	endOfReasons = regexp.MustCompile(`\.(?: |$)`)
)

// FilterFailures returns the reasons in a message of the scheduler, each with the Count of nodes that it rules out.
// A reason that holds for the pod itself has the count 0.
func FilterFailures(text string) []Message {
	reasons := endOfReasons.Split(Unwrap(text, NoNodeFits), 2)[0]
	var failures []Message
	for match, reason := range sections(nodeCount, reasons) {
		failure, _ := Find(reason, filterKinds...)
		count, _ := strconv.ParseInt(match[1], 10, 32) // a count that is out of range tells nothing
		failure.Count = int32(count)
		failures = append(failures, failure)
	}
	if len(failures) == 0 {
		failure, _ := Find(reasons, filterKinds...)
		failures = append(failures, failure)
	}
	return failures
}
