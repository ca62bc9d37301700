package kube

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-dev/berth/internal/manifest"
)

// An Address is a host name that stands in a text, with what the text says of its scheme and its port.
type Address struct {
	Scheme string
	Host   string
	// Port is 0 if none is written.
	Port int32
}

var hostAndPort = regexp.MustCompile(`^([a-z_](?:[a-z0-9_.-]*[a-z0-9])?)\.?(?::(\d{2,5}))?(?:$|[/?])`)

// MayHoldAddress is a quick test that spares most texts the search of Addresses.
func MayHoldAddress(text string) bool {
	for rest, hasColon := text, true; hasColon; {
		_, rest, hasColon = strings.Cut(rest, ":")
		if rest != "" && (rest[0] == '/' || '0' <= rest[0] && rest[0] <= '9') {
			return true
		}
	}
	return strings.Contains(text, ".svc")
}

// Addresses returns the URLs of a text, its pairs of host and port, and its names that end in .svc or a cluster's domain.
// It leaves out one that has a variable in its host or its port.
func Addresses(text string) []Address {
	if !MayHoldAddress(text) {
		return nil
	}
	var addresses []Address
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" \t\r\n\"'`,;[]\\", r) }) {
		if !MayHoldAddress(word) {
			continue
		}
		address, isValid := ParseAddress(word)
		if isValid && (address.Scheme != "" || address.Port != 0 || strings.Contains(address.Host, ".svc")) {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// bucketSchemes have the name of a bucket or a container where a URL has its host.
var bucketSchemes = []string{"s3", "s3a", "s3n", "gs", "gcs", "oss", "cos", "az", "azure", "azblob", "abfs", "abfss", "wasb", "wasbs", "swift", "pvc"}

// ParseAddress reads a word as a URL, or as a host with or without a port. It passes over a prefix such as "--peer=" or "dns+".
func ParseAddress(word string) (_ Address, isValid bool) {
	afterLast := func(text, marks string) string { return text[strings.LastIndexAny(text, marks)+1:] }
	scheme, rest, isURL := strings.Cut(word, "://")
	switch {
	case isURL && slices.Contains(bucketSchemes, afterLast(scheme, "=+:(")):
		return Address{}, false
	case scheme == "dns":
		rest = strings.TrimPrefix(rest, "/")
	case strings.Contains(word, "@") && !isURL:
		return Address{}, false // only in a URL is a password known for one, and hidden
	case !isURL:
		scheme, rest = "", afterLast(word, "=+")
	}
	match := hostAndPort.FindStringSubmatch(afterLast(rest, "@"))
	if match == nil {
		return Address{}, false
	}
	port, err := strconv.ParseUint("0"+match[2], 10, 16)
	return Address{Scheme: afterLast(scheme, "=+:("), Host: match[1], Port: int32(port)}, err == nil
}

// IsQualified reports whether the host can only be the name of a Service, or of a pod behind one.
func (a Address) IsQualified() bool { return slices.Index(strings.Split(a.Host, "."), "svc") >= 2 }

// statefulPod matches the host name of a StatefulSet's pod.
var statefulPod = regexp.MustCompile(`-\d+$`)

// Service returns the Service that a pod of a namespace may mean by the address.
// Since "db.shop" looks like any domain, it counts only if shop is among some known namespaces.
func (a Address) Service(namespace string, known ...string) (_ manifest.Key, isService bool) {
	labels := strings.Split(a.Host, ".")
	if i := slices.Index(labels, "svc"); i >= 2 {
		return Key(Service, labels[i-1], labels[i-2]), true
	}
	if statefulPod.MatchString(labels[0]) {
		labels = labels[1:]
	}
	switch {
	case len(labels) == 1:
		return Key(Service, namespace, labels[0]), true
	case len(labels) == 2 && (labels[1] == namespace || slices.Contains(known, labels[1])):
		return Key(Service, labels[1], labels[0]), true
	}
	return manifest.Key{}, false
}
