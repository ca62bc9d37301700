package kube

import (
	"strings"

	"k8s.io/apimachinery/pkg/fields"
)

// RecordTypes are the types of the Secrets in which Helm and Berth record releases.
var RecordTypes = []string{"helm.sh/release.v1", "berth.dev/release"}

// SecretsWithoutRecords selects all Secrets but those records, which are large.
var SecretsWithoutRecords = fields.ParseSelectorOrDie("type!=" + strings.Join(RecordTypes, ",type!="))
