{{- range $role := list "index" "sink" }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "keyjournal.name" $ }}-{{ $role }}
  labels: {{- include "keyjournal.labels" $ | nindent 4 }}
spec:
  maxUnavailable: {{ (get $.Values $role).maxUnavailable }}
  selector:
    matchLabels:
      {{- include "keyjournal.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $role }}
{{- end }}
