package diagnose

import (
	"testing"

	"github.com/berth-dev/berth/internal/kube"
)

func TestMovedPort(t *testing.T) {
	for _, test := range []struct{ before, after, want string }{
		{"8080", "9090", "9090"},
		{":8080", ":9090", "9090"},
		{"0.0.0.0:8080", "0.0.0.0:80", "80"},
		{"httpd -t 30 -p 8080 -f", "httpd -t 30 -p 9090 -f", "9090"},
		{"http://db:8080", "http://db:9090", ""},
		{"httpd -p 8080", "nginx -p 9090", ""},
		{"18080", "19090", ""},
	} {
		if got, _ := movedPort(kube.Change{Before: test.before, After: test.after}, 8080); got != test.want {
			t.Errorf("from %q to %q: the port has moved to %q, want %q", test.before, test.after, got, test.want)
		}
	}
}
