{{/* What every pod's spec has. */}}
{{- define "keyjournal.pod" -}}
serviceAccountName: {{ include "keyjournal.name" . }}
automountServiceAccountToken: false
enableServiceLinks: false
securityContext: {{- toYaml .Values.pods.securityContext | nindent 2 }}
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- range $field := list "nodeSelector" "tolerations" "priorityClassName" }}
{{- with get $.Values.pods $field }}
{{ $field }}: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
{{- end }}

{{/* What every container has. */}}
{{- define "keyjournal.container" -}}
name: keyjournal
image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{/* Unless the values say otherwise, the pods that a selector picks prefer different machines. */}}
{{- define "keyjournal.affinity" -}}
{{- with .root.Values.pods.affinity -}}
{{ toYaml . }}
{{- else -}}
podAntiAffinity:
  preferredDuringSchedulingIgnoredDuringExecution:
    - weight: 100
      podAffinityTerm:
        topologyKey: kubernetes.io/hostname
        labelSelector:
          matchLabels: {{- .selector | nindent 12 }}
{{- end }}
{{- end }}

{{- define "keyjournal.probes" -}}
{{- $scheme := include "keyjournal.scheme" . | upper -}}
startupProbe:
  httpGet: {path: /healthz, port: http, scheme: {{ $scheme }}}
  periodSeconds: 2
  timeoutSeconds: 2
  failureThreshold: 90
livenessProbe:
  httpGet: {path: /healthz, port: http, scheme: {{ $scheme }}}
  periodSeconds: 10
  timeoutSeconds: 5
  failureThreshold: 6
readinessProbe:
  httpGet: {path: /readyz, port: http, scheme: {{ $scheme }}}
  periodSeconds: 5
  timeoutSeconds: 5
{{- end }}

{{/* The files of a node or a proxy. */}}
{{- define "keyjournal.mounts" -}}
- {name: tmp, mountPath: /tmp}
- {name: config, mountPath: /etc/keyjournal/config, readOnly: true}
- {name: secrets, mountPath: /etc/keyjournal/secrets, readOnly: true}
{{- if .Values.tls.secretName }}
- {name: tls, mountPath: /etc/keyjournal/tls, readOnly: true}
{{- end }}
{{- with .Values.pods.volumeMounts }}{{ toYaml . | nindent 0 }}{{ end }}
{{- end }}

{{/* What backs those mounts, given a ConfigMap's name and the secrets that the pod may have. */}}
{{- define "keyjournal.volumes" -}}
- {name: tmp, emptyDir: {}}
- {name: config, configMap: {name: {{ .configMap }}}}
- name: secrets
  projected:
    defaultMode: 288 # 0440
    sources:
      {{- range $file, $secret := .secrets }}
      {{- if $secret }}
      - secret:
          name: {{ quote $secret.name }}
          items: [{key: {{ quote $secret.key }}, path: {{ $file }}}]
      {{- end }}
      {{- end }}
{{- with .root.Values.tls.secretName }}
- {name: tls, secret: {secretName: {{ quote . }}, defaultMode: 288}}
{{- end }}
{{- with .root.Values.pods.volumes }}{{ toYaml . | nindent 0 }}{{ end }}
{{- end }}
