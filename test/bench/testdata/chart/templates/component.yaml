{{- $context := dict "top" . "part" "component" }}
{{- $name := printf "%s-component" (include "shop.name" .) }}
{{- $values := .Values.component }}
{{- if $values.enabled }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "shop.metadata" $context | nindent 2 }}
spec:
  {{- if not $values.autoscaling.enabled }}
  replicas: {{ $values.replicas }}
  {{- end }}
  selector:
    matchLabels: {{- include "shop.selector" $context | nindent 6 }}
  template:
    metadata:
      {{- with $values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
      labels:
        {{- include "shop.selector" $context | nindent 8 }}
        {{- with $values.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ $values.account.name | default $name }}
      {{- with $values.image.pullSecrets }}
      imagePullSecrets: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with $values.nodeSelector }}
      nodeSelector: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with $values.tolerations }}
      tolerations: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with $values.affinity }}
      affinity: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with $values.extraVolumes }}
      volumes: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with $values.priorityClassName }}
      priorityClassName: {{ . }}
      {{- end }}
      containers:
      - name: server
        image: {{ $values.image.repository }}:{{ $values.image.tag | default .Chart.AppVersion }}
        ports: [{name: http, containerPort: 8080}]
        readinessProbe: {httpGet: {path: /ready, port: http}}
        args:
        - --listen=:8080
        {{- range $values.extraArgs }}
        - {{ . | quote }}
        {{- end }}
        {{- with $values.extraEnv }}
        env: {{- toYaml . | nindent 10 }}
        {{- end }}
        {{- with $values.resources }}
        resources: {{- toYaml . | nindent 10 }}
        {{- end }}
        {{- with $values.extraVolumeMounts }}
        volumeMounts: {{- toYaml . | nindent 10 }}
        {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "shop.metadata" $context | nindent 2 }}
  {{- with $values.service.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ $values.service.type }}
  selector: {{- include "shop.selector" $context | nindent 4 }}
  ports:
  - name: http
    port: {{ $values.service.port }}
    targetPort: http
    {{- if and (eq $values.service.type "NodePort") $values.service.nodePort }}
    nodePort: {{ $values.service.nodePort }}
    {{- end }}
{{- if $values.account.create }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $values.account.name | default $name }}
  namespace: {{ .Release.Namespace }}
  {{- with $values.account.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
{{- if $values.ingress.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "shop.metadata" $context | nindent 2 }}
  {{- with $values.ingress.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with $values.ingress.className }}
  ingressClassName: {{ . }}
  {{- end }}
  {{- with $values.ingress.tls }}
  tls: {{- toYaml . | nindent 4 }}
  {{- end }}
  rules:
  {{- range $values.ingress.hosts }}
  - host: {{ . | quote }}
    http:
      paths: [{path: /, pathType: Prefix, backend: {service: {name: {{ $name }}, port: {name: http}}}}]
  {{- end }}
{{- end }}
{{- if $values.autoscaling.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "shop.metadata" $context | nindent 2 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ $name }} }
  maxReplicas: {{ $values.autoscaling.maxReplicas }}
{{- end }}
{{- if $values.budget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "shop.metadata" $context | nindent 2 }}
spec:
  maxUnavailable: {{ $values.budget.maxUnavailable }}
  selector:
    matchLabels: {{- include "shop.selector" $context | nindent 6 }}
{{- end }}
{{- end }}
