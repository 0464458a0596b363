{{/* At most 40 characters, which leaves room for a role, a pod's revision or a restore's name. */}}
{{- define "keyjournal.name" -}}
{{- $name := contains .Chart.Name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) -}}
{{- if gt (len $name) 40 -}}
{{- printf "%s-%s" (trunc 33 $name | trimSuffix "-") (sha256sum $name | trunc 6) -}}
{{- else -}}
{{- $name -}}
{{- end -}}
{{- end }}

{{- define "keyjournal.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "keyjournal.labels" -}}
{{ include "keyjournal.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version | replace "+" "_" }}
{{- end }}

{{- define "keyjournal.scheme" -}}
{{ empty .Values.tls.secretName | ternary "http" "https" }}
{{- end }}

{{- define "keyjournal.host" -}}
{{ include "keyjournal.name" . }}.{{ .Release.Namespace }}.svc
{{- end }}

{{- define "keyjournal.url" -}}
{{ include "keyjournal.scheme" . }}://{{ include "keyjournal.host" . }}:{{ .Values.service.port }}
{{- end }}

{{/* Not the nodes' name, which would put a proxy behind their Services. */}}
{{- define "keyjournal.proxy.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}-proxy
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "keyjournal.proxy.host" -}}
{{ include "keyjournal.name" . }}-proxy.{{ .Release.Namespace }}.svc
{{- end }}
