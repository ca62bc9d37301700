package kube

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAddresses(t *testing.T) {
	for text, want := range map[string][]Address{
		"http://web/healthz":                        {{"http", "web", 0}},
		"postgres://app:p@ss@db:5432/app?ssl=off":   {{"postgres", "db", 5432}},
		"jdbc:mysql://db.shop:3306/app":             {{"mysql", "db.shop", 3306}},
		"--peers=a:7000,b:7001":                     {{"", "a", 7000}, {"", "b", 7001}},
		`{"join": ["dns+ring.shop.svc.k8s.:7946"]}`: {{"", "ring.shop.svc.k8s", 7946}},
		"dns:///frontend:9095":                      {{"dns", "frontend", 9095}},
		"host: db.shop.svc":                         {{"", "db.shop.svc", 0}},

		"http://db-$(ZONE):80":      nil,
		"http://db:$(PORT)":         nil,
		"$(POD).db.shop.svc":        nil,
		"app:secret@db:5432":        nil,
		"example.com/team/web:1234": nil,
		"job:5m_rate":               nil,
		"--root=s3://reports":       nil,
		"db:70000":                  nil,
		"10.0.0.1:53":               nil,
		"file:///etc/hosts":         nil,
	} {
		if diff := cmp.Diff(want, Addresses(text)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", text, diff)
		}
	}
}

func TestServiceOfAnAddress(t *testing.T) {
	for host, want := range map[string]string{
		"db":                               "Service shop/db",
		"db.shop":                          "Service shop/db",
		"db.apps":                          "Service apps/db",
		"db-0.db":                          "Service shop/db",
		"db-0.db.other.svc.cluster.local":  "Service other/db",
		"_sql._tcp.db.other.svc.k8s.local": "Service other/db",
		"db-0":                             "",
		"example.com":                      "",
		"db.example.com":                   "",
	} {
		var got string
		if key, isService := (Address{Host: host}).Service("shop", "apps"); isService {
			got = key.String()
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", host, got, want)
		}
	}
}
