package cluster

import "k8s.io/apimachinery/pkg/fields"

// SecretsWithoutRecords selects all Secrets but the release records of Helm and Berth, which are large.
var SecretsWithoutRecords = fields.ParseSelectorOrDie("type!=helm.sh/release.v1,type!=berth.dev/release")
