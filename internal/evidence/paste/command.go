package paste

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/kube/lifetime"
	"github.com/berth-dev/berth/internal/manifest"
)

// A command is what a prompt tells of the output below it.
type command struct {
	tool, verb string
	// words are the other arguments that are no flags.
	words []string
	// arguments are all that follow the tool.
	arguments            []string
	namespace, container string
	isPrevious           bool
	// isFiltered means that the output leaves some objects out.
	isFiltered bool
	hasOutput  bool
	// isDump means that no person has typed it.
	isDump bool
}

var (
	tools = `(?:sudo )?(?:microk8s[ .]|minikube |k3s |k0s )?(kubectl|k|kc|oc|helm|flux|argocd|kustomize)(?:\.exe)? +(?:-- )?`
	// A prompt is anything short that ends in one of the usual signs. A sentence may quote a command too.
	typedCommand  = regexp.MustCompile(`^(?:.{0,80}?[$#%>❯➜λ»✗] *(?:\S+ +){0,2}?|[*+~-] |\*\*|\.?/\S*?)?` + tools + `(\S.*)`)
	quotedCommand = regexp.MustCompile("`(?:\\$ )?" + tools + "([^`]+)`\\W*(?:\\w+\\W*){0,3}$")
	otherCommand  = regexp.MustCompile(`^(?:\$|❯|➜|\S+@\S+[$#]|\[\S+@[^\]]+\][$#]) +[a-z.]`)
	verbs         = strings.Fields("get describe logs log events apply create delete install upgrade template build version rollout exec edit patch run top wait status list ls app reconcile check repo uninstall cluster-info kustomize")
	// valueFlags take the next word.
	valueFlags = strings.Fields("-n --namespace -c --container -l --selector -o --output --context --kubeconfig --tail --since --field-selector --sort-by")
)

func mayBeCommand(line string) bool {
	head := line[:min(len(line), 160)]
	return strings.Contains(head, "kubectl") || strings.Contains(head, "helm ") || strings.ContainsAny(head[:min(len(head), 80)], "$#%❯➜") && !isLogLine(line) ||
		slices.ContainsFunc([]string{"k ", "kc ", "oc ", "flux ", "argocd ", "kustomize "}, func(tool string) bool { return strings.HasPrefix(head, tool) })
}

func parseCommand(line string) (command, bool) {
	if len(line) > 600 || !mayBeCommand(line) {
		return command{}, false
	}
	match := typedCommand.FindStringSubmatch(line)
	if match == nil {
		if match = quotedCommand.FindStringSubmatch(line); match == nil || toolStart.MatchString(line) {
			return command{}, otherCommand.MatchString(line)
		}
	}
	typed, _, isPiped := strings.Cut(match[2], "|")
	c := command{tool: match[1], isFiltered: isPiped, arguments: strings.Fields(strings.TrimRight(typed, ":`*"))}
	for words := c.arguments; len(words) > 0; words = words[1:] {
		flag, value, hasValue := strings.Cut(words[0], "=")
		if !hasValue && slices.Contains(valueFlags, flag) && len(words) > 1 {
			words, value = words[1:], words[1]
		}
		switch {
		case strings.HasPrefix(flag, "-n") && len(flag) > 2:
			c.namespace = flag[2:]
		case flag == "-n", flag == "--namespace":
			c.namespace = strings.Trim(value, `"'`)
		case flag == "-c", flag == "--container":
			c.container = value
		case flag == "-p", flag == "--previous":
			c.isPrevious = true
		case flag == "-l", flag == "--selector", flag == "--field-selector", flag == "-A", flag == "--all-namespaces":
			c.isFiltered = true
		case strings.HasPrefix(flag, "-"):
		case c.verb == "":
			c.verb = flag
		default:
			c.words = append(c.words, words[0])
		}
	}
	if !objectName.MatchString(c.namespace) {
		c.namespace = "" // a variable, or a placeholder
	}
	return c, slices.Contains(verbs, c.verb)
}

var (
	objectName = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]*$`)
	dumpMarker = regexp.MustCompile(`^==== (START|END) logs for container (\S+) of pod (\S+)/(\S+) ====`)
)

func (s *scanner) readCommand() bool {
	line := s.peek(s.next)
	next, isCommand := parseCommand(line)
	if match := dumpMarker.FindStringSubmatch(line); match != nil {
		if next, isCommand = (command{isDump: true}), true; match[1] == "START" {
			next = command{verb: "logs", container: match[2], namespace: match[3], words: match[4:], isDump: true}
		}
	}
	if isCommand {
		s.command, s.subject = next, manifest.Key{}
		s.next++
	}
	return isCommand
}

// commandOfFile reads the layouts of support bundles, in which a file's path tells whose log it is.
func commandOfFile(name string) command {
	if path.Ext(name) != ".log" {
		return command{}
	}
	c := command{verb: "logs", isPrevious: strings.Contains(path.Base(name), "previous")}
	steps := strings.Split(strings.TrimSuffix(strings.TrimSuffix(name, ".log"), "-previous"), "/")
	switch n := len(steps); {
	case n >= 7 && steps[n-2] == "logs" && steps[n-6] == "pods": // NAMESPACE/pods/POD/CONTAINER/CONTAINER/logs/current.log
		c.namespace, c.words, c.container, c.isDump = steps[n-7], steps[n-5:n-4], steps[n-3], true
	case n >= 4 && steps[n-4] == "logs": // logs/NAMESPACE/POD/CONTAINER.log
		c.namespace, c.words, c.container, c.isDump = steps[n-3], steps[n-2:n-1], steps[n-1], true
	default:
		c.words = steps[n-1:]
	}
	return c
}

func (c command) printsLog() bool { return c.verb == "logs" || c.verb == "log" }

func (c command) onlyReads() bool { return c.printsLog() || c.verb == "get" || c.verb == "describe" }

// prepositions start the words that people put in place of a name: kubectl logs of the web pod.
var prepositions = []string{"of", "for", "from", "on", "the"}

// logOf returns an empty log of what the command names.
func (c command) logOf() *log {
	l := &log{of: kube.Key(kube.Pod, c.namespace, ""), container: c.container, isPrevious: c.isPrevious}
	if !c.printsLog() || len(c.words) == 0 {
		return l
	}
	name := c.words[0]
	if kind, rest, hasKind := strings.Cut(name, "/"); hasKind {
		l.of.GroupKind, name = KindNamed(kind), rest
	}
	if slices.Contains(prepositions, name) {
		return l
	}
	if objectName.MatchString(name) {
		l.of.Name = name
	}
	if len(c.words) > 1 && l.container == "" && objectName.MatchString(c.words[1]) {
		l.container = c.words[1]
	}
	return l
}

// kinds returns those that a get or a describe asks for.
func (c command) kinds() []schema.GroupKind {
	if c.verb != "get" && c.verb != "describe" || len(c.words) == 0 {
		return nil
	}
	var kinds []schema.GroupKind
	for word := range strings.SplitSeq(c.words[0], ",") {
		if word, _, _ = strings.Cut(word, "/"); word == "all" && c.tool != "flux" {
			kinds = append(kinds, kube.Pod, kube.Service, kube.Deployment, kube.ReplicaSet, kube.StatefulSet, kube.DaemonSet, kube.Job, kube.CronJob)
		} else {
			kinds = append(kinds, KindNamed(word))
		}
	}
	return kinds
}

// listsAll reports whether the command shows every object of a kind in a namespace that it names.
func (c command) listsAll(kind schema.GroupKind) bool {
	return !c.isFiltered && c.namespace != "" && len(c.words) == 1 && !strings.Contains(c.words[0], "/") && slices.Contains(c.kinds(), kind)
}

var shortNames = map[string]string{
	"po": "pod", "svc": "service", "deploy": "deployment", "rs": "replicaset", "sts": "statefulset", "ds": "daemonset", "cj": "cronjob", "no": "node", "ns": "namespace",
	"pvc": "persistentvolumeclaim", "pv": "persistentvolume", "ing": "ingress", "hpa": "horizontalpodautoscaler", "cm": "configmap", "sa": "serviceaccount", "ep": "endpoints",
	"sc": "storageclass", "crd": "customresourcedefinition", "pdb": "poddisruptionbudget", "ks": "kustomization", "hr": "helmrelease",
}

// KindNamed resolves a kind as kubectl writes one, without a cluster. Of a custom one it knows only that word.
func KindNamed(name string) schema.GroupKind {
	word, group, _ := strings.Cut(strings.ToLower(name), ".")
	word = cmp.Or(shortNames[word], word)
	for _, api := range builtIn() {
		if (word == api.Resource || strings.EqualFold(word, api.Kind)) && (group == "" || group == api.Group || group == "extensions") {
			return api.GroupKind()
		}
	}
	if word == "" {
		return schema.GroupKind{}
	}
	return schema.GroupKind{Group: group, Kind: strings.ToUpper(word[:1]) + strings.TrimSuffix(word[1:], "s")}
}

// builtIn has the kinds of today, those of the core group first.
var builtIn = sync.OnceValue(func() []lifetime.API {
	apis := slices.DeleteFunc(lifetime.All(), func(api lifetime.API) bool { return !api.Has(lifetime.Newest) || api.OffByDefault })
	slices.SortStableFunc(apis, func(a, b lifetime.API) int { return strings.Compare(a.Group, b.Group) })
	return apis
})

// isNamespaced takes a custom kind to have a namespace, unless its name says otherwise.
func isNamespaced(kind schema.GroupKind) bool {
	if api, isBuiltIn := lifetime.Of(kind); isBuiltIn {
		return api.Namespaced
	}
	return !strings.HasPrefix(kind.Kind, "Cluster") || kind.Kind == "Cluster"
}
