package report

import "testing"

func TestWrap(t *testing.T) {
	for _, test := range []struct {
		name, line, want string
		width            int
	}{
		{"no width", "the Service selects no pod of the install", "the Service selects no pod of the install", 0},
		{"exact fit", "the Service selects no pod of the install", "the Service selects no pod of the install", 41},
		{"between words", "the Service selects no pod of the install", "the Service selects no pod of the\n  install", 40},
		{"colour takes no room", "\x1b[1mthe Service selects no pod of the\x1b[0m set", "\x1b[1mthe Service selects no pod of the\x1b[0m set", 37},
		{"wide characters", "名前名前名前名前名前 名前名前名前名前名前", "名前名前名前名前名前\n  名前名前名前名前名前", 40},
		{"long word", "see clusters/production/apps/monitoring/values.yaml now", "see\n  clusters/production/apps/monitoring/values.yaml\n  now", 40},
		{"command", "fix: add --fetch, or run: helm dependency update charts/shop", "fix: add --fetch, or\n  run: helm dependency update charts/shop", 40},
		{"CI command", "the Service selects no pod of the one ::error::x", "the Service selects no pod of the\n  one ::error::x", 40},
	} {
		t.Run(test.name, func(t *testing.T) {
			if got := wrap(test.line, "  ", test.width); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
