{{- define "shop.name" -}}
{{- if contains .Chart.Name .Release.Name }}{{ .Release.Name }}{{ else }}{{ .Release.Name }}-{{ .Chart.Name }}{{ end }}
{{- end }}

{{- define "shop.selector" -}}
app.kubernetes.io/name: {{ .part }}
app.kubernetes.io/instance: {{ .top.Release.Name }}
{{- end }}

{{- define "shop.metadata" -}}
name: {{ include "shop.name" .top }}-{{ .part }}
namespace: {{ .top.Release.Namespace }}
labels:
  {{- include "shop.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ .top.Chart.AppVersion | quote }}
{{- end }}
