package finding

// A Gap is a reason why parts of the input are not checked. A report has one note for all parts with the same reason.
type Gap struct {
	// Noun is what a part is called, in the singular.
	Noun string
	// Reason follows "3 installs were not checked: ".
	Reason string
	Fix    string
}

// Within makes a note one of those that a gap stands for. The part is what a list of them calls it.
func (f Finding) Within(gap Gap, part string) Finding {
	f.Gap, f.Part = gap, part
	if f.Fix == "" {
		f.Fix = gap.Fix
	}
	return f
}
