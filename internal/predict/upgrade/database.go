package upgrade

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/distribution/reference"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// A database is a program whose files belong to one major version.
type database struct {
	name string
	// images are the last parts of the names of its images.
	images []string
	// major finds the major version in a tag.
	major *regexp.Regexp
	risk  string
}

var (
	firstNumber = regexp.MustCompile(`^v?(\d+)(?:[.-]|$)`)
	twoNumbers  = regexp.MustCompile(`^v?(\d+(?:\.\d+)?)(?:[.-]|$)`)
)

const (
	refusesFiles = "it does not start on the files of another major version"
	oneWay       = "it converts the files, with no way back"
	stepwise     = "it converts only the files of the major version before it, with no way back"
	downgrade    = "it may not read the files of a later version"
)

var databases = []database{
	{"PostgreSQL", []string{"postgres", "postgresql", "postgresql-repmgr", "postgis"}, regexp.MustCompile(`^(9\.\d|\d\d)(?:[.-]|$)`), refusesFiles},
	{"PostgreSQL", []string{"timescaledb", "timescaledb-ha", "pgvector", "pgvecto-rs"}, regexp.MustCompile(`\bpg(\d\d)`), refusesFiles},
	{"MySQL", []string{"mysql", "percona-server"}, twoNumbers, stepwise},
	{"MariaDB", []string{"mariadb", "mariadb-galera"}, twoNumbers, oneWay},
	{"MongoDB", []string{"mongo", "mongodb", "mongodb-sharded"}, regexp.MustCompile(`^([34]\.\d|\d+)(?:[.-]|$)`), stepwise},
	{"Elasticsearch", []string{"elasticsearch"}, firstNumber, stepwise},
	{"OpenSearch", []string{"opensearch"}, firstNumber, stepwise},
	{"Cassandra", []string{"cassandra"}, firstNumber, stepwise},
	{"InfluxDB", []string{"influxdb"}, firstNumber, "its files have another format"},
	{"Neo4j", []string{"neo4j"}, firstNumber, "its files must be migrated first"},
	{"RabbitMQ", []string{"rabbitmq"}, firstNumber, "it starts only if all feature flags were enabled before"},
	{"Kafka", []string{"kafka"}, firstNumber, oneWay},
	{"Redis", []string{"redis", "redis-cluster"}, firstNumber, oneWay},
	{"Valkey", []string{"valkey", "valkey-cluster"}, firstNumber, oneWay},
}

// A server is a container that runs a database on a claim.
type server struct {
	database
	workload            *manifest.Object
	image               manifest.Path
	tag, version, claim string
}

// isOfSeries reports whether two servers may run the same major version. The tag 8 may stand for any 8.x.
func (s server) isOfSeries(other server) bool {
	own, theirs := s.version+".", other.version+"."
	return strings.HasPrefix(own, theirs) || strings.HasPrefix(theirs, own)
}

// riskAfter says what a server does with the files that another has left.
func (s server) riskAfter(was server) string {
	now, nowErr := semver.NewVersion(s.version)
	before, beforeErr := semver.NewVersion(was.version)
	if nowErr == nil && beforeErr == nil && now.LessThan(before) {
		return downgrade
	}
	return s.risk
}

func serversOf(objects release) []server {
	var servers []server
	for _, workload := range objects.workloads() {
		claims := claimsOf(workload)
		for container := range workload.Items(kube.PodField(workload, "containers")) {
			parsed, _ := reference.Parse(workload.Text(container.Child("image"))) // a bad image has no tag
			image, hasTag := parsed.(reference.NamedTagged)
			if !hasTag {
				continue
			}
			i := slices.IndexFunc(databases, func(d database) bool { return slices.Contains(d.images, path.Base(image.Name())) })
			if i < 0 {
				continue
			}
			version := databases[i].major.FindStringSubmatch(image.Tag())
			for mount := range workload.Items(container.Child("volumeMounts")) {
				if claim := claims[workload.Text(mount.Child("name"))]; claim != "" && version != nil {
					servers = append(servers, server{databases[i], workload, container.Child("image"), image.Tag(), version[1], claim})
				}
			}
		}
	}
	return servers
}

// databaseUpgrades finds the claims that another major version of their database will open.
func databaseUpgrades(old, next release) []harm {
	before := serversOf(old)
	var harms []harm
	for _, now := range serversOf(next) {
		i := slices.IndexFunc(before, func(was server) bool { return was.name == now.name && was.claim == now.claim })
		id := harmID{"major", now.workload.GetKind(), now.workload.GetName()}
		if i < 0 || before[i].isOfSeries(now) || slices.ContainsFunc(harms, func(h harm) bool { return h.id == id }) {
			continue
		}
		was := before[i]
		harms = append(harms, harm{id: id, before: was.tag, after: now.tag, objects: []string{id.name}, field: "image", found: func() finding.Finding {
			return rule.DatabaseMajorUpgrade.At(now.workload, now.image, "%s goes from %s %s to %s on the claim %s: %s",
				now.workload, now.name, was.version, now.version, now.claim, now.riskAfter(was)).
				WithFix("set the image's tag to %s in the values; or back the data up, and migrate it", was.tag)
		}})
	}
	return harms
}
