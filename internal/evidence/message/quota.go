package message

import "strings"

// An Excess is a resource of which a quota has too little left.
type Excess struct{ Resource, Requested, Used, Hard string }

// Excesses reads the three lists of RESOURCE=QUANTITY in a message of the kind QuotaExceeded.
func Excesses(said Message) []Excess {
	requested, used, hard := strings.Split(said.Value, ","), strings.Split(said.Used, ","), strings.Split(said.Limit, ",")
	excesses := make([]Excess, min(len(requested), len(used), len(hard)))
	for i := range excesses {
		e := &excesses[i]
		e.Resource, e.Requested, _ = strings.Cut(requested[i], "=")
		_, e.Used, _ = strings.Cut(used[i], "=")
		_, e.Hard, _ = strings.Cut(hard[i], "=")
	}
	return excesses
}
