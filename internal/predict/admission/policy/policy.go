// Package policy evaluates ValidatingAdmissionPolicies with the API server's own CEL code.
package policy

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"sync"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/admission/webhook"
)

// A Policy is a ValidatingAdmissionPolicy under one binding that denies.
type Policy struct {
	Object, Binding *manifest.Object

	view      cluster.View
	policy    admissionv1.ValidatingAdmissionPolicy
	binding   admissionv1.ValidatingAdmissionPolicyBinding
	validator func() validating.Validator
}

// asksWho marks the policies whose answer depends on who sends the request, which is not known.
var asksWho = regexp.MustCompile(`\b(authorizer|userInfo)\b`)

// Enforced returns the policies of a cluster that deny, as far as they can be evaluated.
func Enforced(view cluster.View) []*Policy {
	var policies []*Policy
	bindings, _ := view.List(kube.AdmissionPolicyBinding, "")
	for _, binding := range bindings {
		p := &Policy{Binding: binding, view: view}
		if !convert(binding, &p.binding) || !slices.Contains(p.binding.Spec.ValidationActions, admissionv1.Deny) {
			continue
		}
		p.Object, _ = view.Get(kube.Key(kube.AdmissionPolicy, "", p.binding.Spec.PolicyName))
		if p.Object != nil && convert(p.Object, &p.policy) && p.policy.Spec.MatchConstraints != nil && !asksWho.MatchString(fmt.Sprint(p.Object.Object["spec"])) {
			p.validator = sync.OnceValue(p.compile)
			policies = append(policies, p)
		}
	}
	return policies
}

func convert(object *manifest.Object, into runtime.Object) bool {
	return runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, into) == nil
}

// Denials returns the messages with which the policy refuses a request. An
// expression that cannot be evaluated is no denial here: it may read what only a real request has.
func (p *Policy) Denials(ctx context.Context, request webhook.Request) []string {
	if !matches(p.policy.Spec.MatchConstraints, request) || !matches(p.binding.Spec.MatchResources, request) {
		return nil
	}
	parameters, isKnown := p.parameters(request)
	if !isKnown || p.validator() == nil {
		return nil
	}
	attributes := &admission.VersionedAttributes{
		Attributes:      request.Attributes(),
		VersionedKind:   request.Object.GroupVersionKind(),
		VersionedObject: admission.NewLazyObject(&request.Object.Unstructured),
	}
	var denials []string
	result := p.validator().Validate(ctx, request.Resource, attributes, parameters, request.Namespace, celconfig.RuntimeCELCostBudget, nil)
	for _, decision := range result.Decisions {
		if decision.Action == validating.ActionDeny && decision.Evaluation != validating.EvalError {
			denials = append(denials, decision.Message)
		}
	}
	return denials
}

func matches(resources *admissionv1.MatchResources, request webhook.Request) bool {
	if resources == nil {
		return true
	}
	takesIn := func(rule admissionv1.NamedRuleWithOperations) bool {
		return request.Matches(rule.RuleWithOperations) && (len(rule.ResourceNames) == 0 || slices.Contains(rule.ResourceNames, request.Object.GetName()))
	}
	return request.IsCertain(resources.NamespaceSelector) && request.Selected(resources.NamespaceSelector, resources.ObjectSelector) &&
		!slices.ContainsFunc(resources.ExcludeResourceRules, takesIn) &&
		(len(resources.ResourceRules) == 0 || slices.ContainsFunc(resources.ResourceRules, takesIn))
}

func (p *Policy) parameters(request webhook.Request) (parameters runtime.Object, isKnown bool) {
	kind, reference := p.policy.Spec.ParamKind, p.binding.Spec.ParamRef
	if kind == nil || reference == nil {
		return nil, true
	}
	for _, namespace := range []string{reference.Namespace, request.Object.GetNamespace()} {
		if object, _ := p.view.Get(kube.Key(schema.FromAPIVersionAndKind(kind.APIVersion, kind.Kind).GroupKind(), namespace, reference.Name)); object != nil {
			return &object.Unstructured, true
		}
	}
	return nil, false
}

func (p *Policy) compile() validating.Validator {
	compiler, err := cel.NewCompositedCompiler(environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()))
	if err != nil {
		return nil
	}
	spec := p.policy.Spec
	declarations := cel.OptionalVariableDeclarations{HasParams: spec.ParamKind != nil}
	for _, variable := range spec.Variables {
		compiler.CompileAndStoreVariable(&validating.Variable{Name: variable.Name, Expression: variable.Expression}, declarations, environment.StoredExpressions)
	}
	var conditions, validations, messages []cel.ExpressionAccessor
	for _, condition := range spec.MatchConditions {
		conditions = append(conditions, new(matchconditions.MatchCondition(condition)))
	}
	for _, validation := range spec.Validations {
		validations = append(validations, &validating.ValidationCondition{Expression: validation.Expression, Message: validation.Message})
		var message cel.ExpressionAccessor
		if validation.MessageExpression != "" {
			message = &validating.MessageExpressionCondition{MessageExpression: validation.MessageExpression}
		}
		messages = append(messages, message)
	}
	compile := func(expressions []cel.ExpressionAccessor) cel.ConditionEvaluator {
		return compiler.CompileCondition(expressions, declarations, environment.StoredExpressions)
	}
	var matcher matchconditions.Matcher
	if len(conditions) > 0 {
		matcher = matchconditions.NewMatcher(compile(conditions), spec.FailurePolicy, "policy", "validate", p.policy.Name)
	}
	return validating.NewValidator(compile(validations), matcher, compile(nil), compile(messages), spec.FailurePolicy, nil)
}
