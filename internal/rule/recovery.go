package rule

import (
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
)

// The grace periods. The more ways a cause has to go away by itself, the longer its period,
// since the worst that apply can do is to give up on an install that would have worked.
var (
	// Nothing but an edit removes the cause.
	noGrace    = &finding.Grace{}
	twoCrashes = &finding.Grace{Crashes: 2}

	// A controller may still be about to create what is missing.
	shortGrace  = &finding.Grace{Period: 8 * time.Second, WhileOthersStart: true}
	mediumGrace = &finding.Grace{Period: 15 * time.Second, WhileOthersStart: true}
	// An old pod has 30 seconds to give back its resources, and a program may open its last port late.
	longGrace = &finding.Grace{Period: 45 * time.Second, WhileOthersStart: true}

	// A program may need a few tries. The third ends after about 10 seconds, the fourth after 30, and the fifth after 70.
	// untilNewInput is for a fault that Flux or Argo CD reports of its input. The next revision may be on its way.
	untilNewInput = &finding.Grace{Period: 15 * time.Second, WhileOthersStart: true}

	threeCrashes = &finding.Grace{Crashes: 3}
	fourCrashes  = &finding.Grace{Crashes: 4, WhileOthersStart: true}
	fiveCrashes  = &finding.Grace{Crashes: 5, WhileOthersStart: true}
)

type kinds = []schema.GroupKind

// The cures that several rules share.
var (
	nodes     = finding.Cures{ClusterScoped: kinds{kube.Node}}
	quotas    = finding.Cures{Namespaced: kinds{kube.ResourceQuota, kube.LimitRange}}
	storage   = finding.Cures{ClusterScoped: kinds{kube.StorageClass, kube.PersistentVolume}}
	admission = finding.Cures{
		ClusterScoped: kinds{kube.MutatingWebhooks, kube.ValidatingWebhooks, kube.AdmissionPolicy, kube.AdmissionPolicyBinding},
	}
	rbac = finding.Cures{
		Namespaced:    kinds{kube.RulesReview, kube.Role, kube.RoleBinding},
		ClusterScoped: kinds{kube.ClusterRole, kube.ClusterRoleBinding},
	}
)
