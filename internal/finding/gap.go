package finding

// A Gap is a reason why parts of the input are not checked. A report has one note for all parts with the same reason.
type Gap struct {
	// Noun is what a part is called, in the singular.
	Noun string
	// Predicate follows "3 installs ", and also "1 install ".
	Predicate string
	Fix       string
}

// IsAboutGap is true of a note that stands for parts with such a reason.
func (f Finding) IsAboutGap() bool { return f.Severity == Note && f.Gap != Gap{} }

// Within makes a note one of those that a gap stands for. The parts are what it is about.
func (f Finding) Within(gap Gap, parts ...string) Finding {
	f.Gap, f.Parts = gap, parts
	if f.Fix == "" {
		f.Fix = gap.Fix
	}
	return f
}
