apiVersion: apps/v1
kind: Deployment
metadata: {name: store, labels: {edition: {{ quote .Values.edition }} }}
spec:
  replicas: 1
  selector: {matchLabels: {app: store}}
  template:
    metadata: {labels: {app: store}}
    spec:
      terminationGracePeriodSeconds: 0
      containers:
        - name: store
          image: {{ .Values.image }}
          command: [sleep, infinity]
          {{- if eq .Values.fault "pod" }}
          securityContext: {runAsNonRoot: true}
          {{- end }}
          envFrom: [{secretRef: {name: looked-up}}]
          volumeMounts: [{name: data, mountPath: /data, readOnly: true}]
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: store}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: store}
  minReplicas: 1
  maxReplicas: 3
{{- if .Values.extra }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: extra}
{{- end }}
{{- if eq .Values.fault "object" }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: invalid}
{{- end }}
{{- if or .Values.migrates (eq .Values.fault "hook") }}
---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate, annotations: {helm.sh/hook: pre-upgrade}}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 0
      containers: [{name: migrate, image: {{ quote .Values.image }}, command: [{{ ne .Values.fault "hook" | quote }}]}]
{{- end }}
