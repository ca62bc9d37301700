package diagnose

import (
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// wantFirst checks the words of the first finding, with its severity and its rule before them. An empty want is for no finding.
func wantFirst(t *testing.T, result finding.Result, want string) {
	t.Helper()
	var got string
	if len(result.Findings) > 0 {
		first := result.Findings[0]
		got = string(first.Severity) + " " + first.Rule + ": " + first.Message + "; " + first.Fix
	}
	start, rest, _ := strings.Cut(want, " … ")
	if !strings.HasPrefix(got, start) || !strings.Contains(got, rest) || want == "" && got != "" {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestWhatALastLineMeans(t *testing.T) {
	for line, want := range map[string]string{
		"error: Dirty database version 12. Fix and force version.":                           "error unusable-data … migration to the version 12",
		"fatal: new migrations available, run them first":                                    "error unusable-data … migrations of its version have not run",
		"# Can't handle RDB format version 12":                                               "error unusable-data … data cannot be downgraded",
		"ERROR: cannot execute INSERT in a read-only transaction":                            "error server-refuses … read-only",
		"ERROR: permission denied for schema public":                                         "error server-refuses … lacks a right in its database",
		"fatal: cipher: message authentication failed":                                       "error unusable-data … restore the earlier key",
		"fatal: open /proc/7/task/7/children: no such file or directory":                     "error node-lacks-feature … /proc/7",
		`fatal: nodes "n1" is forbidden: User "system:serviceaccount:shop:web" cannot patch`: "error request-forbidden … may not patch nodes",
		"error: dkms build failed":                                                           "error node-lacks-feature … dkms",
		"fatal: cannot set the item size higher than half of the memory":                     "error container-crashes … is not valid",
		"fatal: the field honor_labels is no longer supported":                               "error container-crashes … a setting of an older version",
		`fatal: template: site.tmpl:9: function "buildAuth" not defined`:                     "error version-skew … buildAuth",
		`Exception in thread "main" java.lang.UnsupportedClassVersionError: a`:               "error version-skew … newer Java",
	} {
		t.Run(line, func(t *testing.T) {
			wantFirst(t, newFakeCluster([]*app{newApp("web", crashing(line))}).diagnose(t), want)
		})
	}
}

func withVariable(name, value string) func(*app) {
	return withMain(func(c *corev1.Container) { c.Env = append(c.Env, corev1.EnvVar{Name: name, Value: value}) })
}

// mounting mounts the ConfigMap of settings.
func mounting(folder string) func(*app) {
	return func(a *app) {
		files := &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: "conf"}}
		a.pod.Spec.Volumes = []corev1.Volume{{Name: "conf", VolumeSource: corev1.VolumeSource{ConfigMap: files}}}
		a.pod.Spec.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "conf", MountPath: folder}}
	}
}

func settings(file string) []*manifest.Object {
	return []*manifest.Object{cluster.NewObject(kube.ConfigMap, &corev1.ConfigMap{ObjectMeta: metaOf("conf"), Data: map[string]string{file: "{}"}})}
}

func justStarted(a *app) {
	a.pod.Status.ContainerStatuses[0].State.Running = &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(now.Add(-10 * time.Second))}
}

func unscheduled(since time.Duration) func(*app) {
	return func(a *app) {
		a.pod.CreationTimestamp = metav1.NewTime(now.Add(-since))
		a.pod.Spec.NodeName, a.pod.Status = "", corev1.PodStatus{Phase: corev1.PodPending}
	}
}

func TestCausesAroundAProgram(t *testing.T) {
	const (
		noHost    = "ERROR urlopen error [Errno -2] Name or service not known"
		missed    = `10.0.0.9 "GET /orders/7 HTTP/1.1" 404 12`
		badReload = `level=error msg="Error reloading config" err="parsing YAML file /etc/web/web.yml: yaml: line 3: bad key"`
		reloaded  = `level=info msg="Completed loading of configuration file"`
	)
	thrice := func(line string) func(*app) { return logging(slices.Repeat([]string{line}, 3)...) }
	proxy := cluster.NewObject(kube.DaemonSet, &appsv1.DaemonSet{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: "kube-proxy"},
		Status:     appsv1.DaemonSetStatus{DesiredNumberScheduled: 2},
	})
	two := corev1.ResourceList{corev1.ResourceServices: resource.MustParse("2")}
	quota := cluster.NewObject(kube.ResourceQuota, &corev1.ResourceQuota{
		ObjectMeta: metaOf("small"), Status: corev1.ResourceQuotaStatus{Hard: two, Used: two},
	})
	ordersTo := func(service string) *manifest.Object {
		path := networkingv1.HTTPIngressPath{Path: "/orders"}
		path.Backend.Service = &networkingv1.IngressServiceBackend{Name: service, Port: networkingv1.ServiceBackendPort{Number: 80}}
		route := networkingv1.IngressRule{}
		route.HTTP = &networkingv1.HTTPIngressRuleValue{Paths: []networkingv1.HTTPIngressPath{path}}
		return cluster.NewObject(kube.Ingress, &networkingv1.Ingress{
			ObjectMeta: metaOf("front"), Spec: networkingv1.IngressSpec{Rules: []networkingv1.IngressRule{route}},
		})
	}

	for name, test := range map[string]struct {
		apps   []*app
		others []*manifest.Object
		want   string
	}{
		"a pod that no scheduler has seen": {apps: []*app{newApp("web", unscheduled(time.Hour))}, want: "error component-down … no scheduler"},
		"one that has just been made":      {apps: []*app{newApp("web", unscheduled(time.Second))}},
		"a node without kube-proxy": {
			[]*app{newApp("web", crashing(refusedBy("db:80"))), newApp("db")}, []*manifest.Object{proxy},
			"error component-down … kube-proxy does not run on the node n1",
		},
		"a Service for which the quota has no room": {
			[]*app{newApp("web", crashing(`level=fatal msg="lookup ledger: no such host"`))}, []*manifest.Object{quota},
			"error quota-exceeded … 2 of 2 services",
		},
		"a host that the log leaves out": {
			apps: []*app{newApp("web", thrice(noHost), withVariable("STOCK_URL", "http://stock-api/v1")), newApp("stock")},
			want: "warning setting-names-missing-object … comes from the setting STOCK_URL",
		},
		"the same, where each setting names a Service": {
			apps: []*app{newApp("web", thrice(noHost), withVariable("STOCK_URL", "http://stock/v1")), newApp("stock")},
		},
		"a route to the wrong backend": {
			[]*app{newApp("stock", thrice(missed)), newApp("orders")}, []*manifest.Object{ordersTo("stock")},
			"warning missing-backend … route that path to Service shop/orders",
		},
		"the same answers behind the right route": {
			apps: []*app{newApp("stock", thrice(missed)), newApp("orders")}, others: []*manifest.Object{ordersTo("orders")},
		},
		"a configuration that a ready pod refuses": {
			[]*app{newApp("web", logging(reloaded, badReload), mounting("/etc/web"))}, settings("web.yml"), "error configuration-not-reloaded … line 3",
		},
		"a refusal of something that it does not mount": {
			apps: []*app{newApp("web", logging(reloaded, badReload))}, want: "warning configuration-not-reloaded … line 3",
		},
		"a request that only has those words": {apps: []*app{newApp("web", logging(`10.0.0.9 "POST /error/reload/invalid HTTP/1.1" 200`))}},
		"a peer whose name an argument has is no bad setting": {
			apps: []*app{newApp("web", crashing(`fatal: "billing" has had enough`), withVariable("TEAM", "billing"))},
			want: "error container-crashes … billing",
		},
		"a complaint that the program has got over is no reason": {
			apps: []*app{newApp("web", crashing(`INFO unknown zone "north", using the default`, "FATAL gave up"), withVariable("ZONE", "north"))},
			want: "error container-crashes … gave up",
		},
		"one that has a name twice": {
			apps: []*app{newApp("web", logging(`level=error msg="Error reloading config" err="found multiple jobs with the name \"a\""`))},
			want: "warning configuration-not-reloaded … multiple jobs",
		},
		"one that has been corrected since": {apps: []*app{newApp("web", logging(badReload, reloaded))}},
		"a setting that an error names in words": {
			apps: []*app{newApp("web", crashing("fatal: can't open the log file: No such file or directory"),
				withMain(func(c *corev1.Container) { c.Args = []string{"logfile /var/log/web/web.log"} }))},
			want: "error bad-argument … correct that path",
		},
		"a last line without a level that names a setting": {
			apps: []*app{newApp("web", crashing(`plugin/hosts: this can only be used once`),
				withMain(func(c *corev1.Container) { c.Args = []string{"--plugins=hosts,hosts"} }))},
			want: "error bad-argument … give it once",
		},
		"a server whose name an argument has is no bad setting": {
			apps: []*app{newApp("web", crashing(`fatal: "ledger" is unavailable`), withVariable("BACKEND", "ledger"))},
			want: "error container-crashes … does not answer",
		},
		"a file of a setting that a ready pod goes on without": {
			apps: []*app{newApp("web", justStarted, logging(`level=error msg="open /acme.json: read-only file system"`), withVariable("STORE", "/acme.json"))},
			want: "warning read-only-path … ",
		},
		"a request that a ready pod refuses long after its start": {
			apps: []*app{newApp("web", logging(`level=error msg="invalid zone \"north\""`), withVariable("ZONE", "north"))},
		},
		"a reason in the line before the last": {
			apps: []*app{newApp("web", crashing(`LOG: invalid method "sha-2"`, "FATAL: could not load the rules"), withVariable("METHOD", "sha-2"))},
			want: "error bad-argument … refuses the setting METHOD",
		},
		"a number in exponent form": {
			apps: []*app{newApp("web", crashing("panic: no plan"), withVariable("LIMIT", "1e+06"))},
			want: "error bad-argument … in quotes",
		},
		"a variable that the error names": {
			apps: []*app{newApp("web", crashing("fatal error: malformed GOMEMLIMIT"), withVariable("GOMEMLIMIT", "400Mi"))},
			want: "error bad-argument … refuses the setting GOMEMLIMIT",
		},
		"an init container that waits for a key which its ConfigMap lacks": {
			[]*app{newApp("web", awaiting("", time.Minute), mounting("/conf"), func(a *app) {
				wait := &a.pod.Spec.InitContainers[0]
				wait.Args, wait.VolumeMounts = []string{"/conf/app.json"}, a.pod.Spec.Containers[0].VolumeMounts
			})},
			settings("web.json"),
			"warning file-not-accessible … web.json",
		},
		"a memory limit in thousandths": {
			apps: []*app{newApp("web", outOfMemory, withMain(func(c *corev1.Container) {
				c.Resources.Limits = corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("256m")}
			}))},
			want: "error out-of-memory … a unit such as Mi",
		},
	} {
		t.Run(name, func(t *testing.T) { wantFirst(t, newFakeCluster(test.apps, test.others...).diagnose(t), test.want) })
	}
}

func TestWhyAFreeVolumeDoesNotFit(t *testing.T) {
	size := func(quantity string) corev1.ResourceList {
		return corev1.ResourceList{corev1.ResourceStorage: resource.MustParse(quantity)}
	}
	modes := []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: metaOf("data")}
	claim.Spec.AccessModes, claim.Spec.Resources.Requests = modes, size("8Gi")

	for want, change := range map[string]func(*corev1.PersistentVolume){
		"":                                       func(*corev1.PersistentVolume) {},
		"it has 5Gi, and the claim requests 8Gi": func(v *corev1.PersistentVolume) { v.Spec.Capacity = size("5Gi") },
		`its class is "slow", and not ""`:        func(v *corev1.PersistentVolume) { v.Spec.StorageClassName = "slow" },
		"it is reserved for the claim a/b": func(v *corev1.PersistentVolume) {
			v.Spec.ClaimRef = &corev1.ObjectReference{Namespace: "a", Name: "b"}
		},
		"its access modes are [], and the claim asks for [ReadWriteOnce]": func(v *corev1.PersistentVolume) { v.Spec.AccessModes = nil },
	} {
		volume := &corev1.PersistentVolume{Spec: corev1.PersistentVolumeSpec{AccessModes: modes, Capacity: size("8Gi")}}
		change(volume)
		if got := misfit(volume, claim); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
