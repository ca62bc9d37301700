// Package limit holds the limits on what Berth reads and renders. They are
// those of the whole process, and are set before any work starts.
package limit

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
)

// The limits. docs/limits.md says what each counts.
var (
	FileSize     = &Limit[Bytes]{name: "file-size", usual: 64 << 20, excess: "it is larger than %s"}
	Input        = &Limit[Bytes]{name: "input", usual: 512 << 20, excess: "the files hold more than %s"}
	Nesting      = &Limit[Count]{name: "nesting", usual: 500, excess: "it is nested more than %s deep"}
	Aliases      = &Limit[Bytes]{name: "aliases", usual: 16 << 20, excess: "its aliases expand to more than %s"}
	Archive      = &Limit[Bytes]{name: "archive", usual: 100 << 20, excess: "it holds more than %s"}
	Files        = &Limit[Count]{name: "files", usual: 50_000, excess: "it has more than %s files"}
	RenderTime   = &Limit[Time]{name: "render-time", usual: Time(time.Minute), excess: "it runs for more than %s"}
	RenderMemory = &Limit[Bytes]{name: "render-memory", usual: 2 << 30, excess: "it takes more than %s of memory"}
)

// A Limit is the most of something that Berth takes on.
type Limit[A amount[A]] struct {
	name, excess  string
	usual, chosen A
}

// Max returns the most that is allowed.
func (l *Limit[A]) Max() A { return cmp.Or(l.chosen, l.usual) }

// SetDefault changes the limit, unless the user has chosen one.
func (l *Limit[A]) SetDefault(most A) { l.usual = most }

// Exceeded returns the error for input past the limit.
func (l *Limit[A]) Exceeded() *ExceededError {
	return &ExceededError{Excess: fmt.Sprintf(l.excess, l.Max()), Flag: fmt.Sprintf("--limit %s=%s", l.name, 2*l.Max())}
}

// An ExceededError is a sentence about "it", the input that went past a limit.
type ExceededError struct{ Excess, Flag string }

func (e *ExceededError) Error() string {
	return fmt.Sprintf("%s, which is the limit; to raise it, add %s", e.Excess, e.Flag)
}

// An amount is written as it is in the flag.
type amount[A any] interface {
	~int64
	fmt.Stringer
	parse(text string) (A, error)
}

// Bytes are written as Kubernetes writes them: 64Mi.
type Bytes int64

func (b Bytes) String() string { return resource.NewQuantity(int64(b), resource.BinarySI).String() }

func (Bytes) parse(text string) (Bytes, error) {
	quantity, err := resource.ParseQuantity(text)
	if quantity.CmpInt64(1) < 0 {
		return 0, err // 64m is a fraction of a byte
	}
	return Bytes(quantity.Value()), err
}

// A Count is a plain number.
type Count int64

func (c Count) String() string { return strconv.FormatInt(int64(c), 10) }

func (Count) parse(text string) (Count, error) {
	count, err := strconv.Atoi(text)
	return Count(count), err
}

// Time is written as Go writes it: 1m30s.
type Time time.Duration

func (t Time) String() string { return time.Duration(t).String() }

func (Time) parse(text string) (Time, error) {
	duration, err := time.ParseDuration(text)
	return Time(duration), err
}
