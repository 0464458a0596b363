{{/* The service's configuration file. It names the files of secrets, and holds none. */}}
{{- define "keyjournal.config" -}}
{{- $config := dict
  "data" "/var/lib/keyjournal"
  "index" (dict "standbys" .Values.index.standbys "memory" .Values.index.memory)
  "schedules" (dict)
  "retention" (dict) -}}
{{- range $name, $value := .Values.schedules }}
  {{- if $value }}{{ $_ := set $config.schedules $name $value }}{{ end }}
{{- end }}
{{- range $name, $value := .Values.retention }}
  {{- $_ := set $config.retention (kebabcase $name) $value }}
{{- end }}
{{- with .Values.store }}{{ $_ := set $config "store" . }}{{ end }}
{{- if (.Values.proxy).enabled }}
  {{- /* A Java app with the library knows a server by the proxy's address for it. */}}
  {{- $_ := set $config "aliases" (dict) }}
  {{- range $port, $server := include "keyjournal.proxy.ports" . | fromYaml }}
    {{- $_ := set $config.aliases (print (include "keyjournal.proxy.host" $) ":" $port) $server }}
  {{- end }}
{{- end }}
{{- include "keyjournal.settings" (dict "root" . "own" $config "secrets" .Values.secrets) }}
{{- end }}

{{/* The proxy's configuration file. */}}
{{- define "keyjournal.proxy.config" -}}
{{- $listen := list "0.0.0.0:11211" }}
{{- range $port, $server := include "keyjournal.proxy.ports" . | fromYaml }}
  {{- $listen = append $listen (printf "0.0.0.0:%s=%s" $port $server) }}
{{- end }}
{{- $config := dict "proxy" (dict "listen" $listen "locator" .Values.proxy.locator "fail-open" .Values.proxy.failOpen) }}
{{- $secrets := omit (include "keyjournal.proxy.secrets" . | fromYaml) "appTokens" }}
{{- include "keyjournal.settings" (dict "root" . "own" $config "secrets" $secrets) }}
{{- end }}

{{/* The port of the proxy that stands for each server. */}}
{{- define "keyjournal.proxy.ports" -}}
{{- range $number, $server := .Values.servers }}
"{{ add 11212 $number }}": {{ quote $server }}
{{- end }}
{{- end }}

{{/* A proxy faces every app, so it gets no admin token, and no database. */}}
{{- define "keyjournal.proxy.secrets" -}}
{{- $secrets := pick .Values.secrets "readTokens" "kafkaClient" "schemaRegistry" "memcachedLogin" }}
{{- if .Values.guard.match }}{{ $_ := set $secrets "appTokens" .Values.secrets.appTokens }}{{ end }}
{{- with .Values.proxy.kafkaClient }}{{ $_ := set $secrets "kafkaClient" . }}{{ end }}
{{- toYaml $secrets }}
{{- end }}

{{/* A part's own settings, with those that all parts share and the files of its secrets. */}}
{{- define "keyjournal.settings" -}}
{{- include "keyjournal.check" .root -}}
{{- $values := .root.Values }}
{{- $config := dict
  "pool" $values.pool
  "servers" $values.servers
  "http" (dict "host" "0.0.0.0" "port" 8711)
  "kafka" (dict "brokers" $values.kafka.brokers) -}}
{{- if $values.guard.match }}{{ $_ := set $config "guard" (deepCopy $values.guard) }}{{ end }}
{{- $settings := dict
  "adminTokens" "tokens.admin-file"
  "appTokens" "tokens.app-file"
  "readTokens" "tokens.read-file"
  "store" "store-file"
  "vault" "guard.vault-file"
  "kafkaClient" "kafka.client-file"
  "schemaRegistry" "schema-registry-file"
  "memcachedLogin" "memcached.login-file" -}}
{{- range $name, $secret := .secrets }}
  {{- if $secret }}{{ $_ := set $config (get $settings $name) (print "/etc/keyjournal/secrets/" $name) }}{{ end }}
{{- end }}
{{- if $values.tls.secretName }}
  {{- $tls := dict "cert-file" "/etc/keyjournal/tls/tls.crt" "key-file" "/etc/keyjournal/tls/tls.key" }}
  {{- with $values.tls.caKey }}{{ $_ := set $tls "ca-file" (print "/etc/keyjournal/tls/" .) }}{{ end }}
  {{- $_ := set $config.http "tls" $tls }}
{{- end }}
{{- mergeOverwrite (deepCopy $values.config) $config .own | toYaml }}
{{- end }}

{{/* Refuses values that are each valid, and together would lose data or show a secret. */}}
{{- define "keyjournal.check" -}}
{{- if and .Values.store .Values.secrets.store }}
  {{- fail "give store or secrets.store, not both" }}
{{- end }}
{{- if gt (int .Values.sink.replicas) 1 }}
  {{- if not (or .Values.store .Values.secrets.store) }}
    {{- fail "several sinks need a store that they share: set store or secrets.store" }}
  {{- end }}
  {{- if and .Values.guard.match (not .Values.secrets.vault) }}
    {{- fail "several sinks with a guard need PostgreSQL: set secrets.vault" }}
  {{- end }}
{{- end }}
{{- if (.Values.proxy).enabled }}
  {{- if not .Values.secrets.readTokens }}
    {{- fail "the proxy's metrics need a read token: set secrets.readTokens" }}
  {{- end }}
  {{- if and .Values.guard.match (not .Values.secrets.appTokens) }}
    {{- fail "a proxy with a guard needs an app token: set secrets.appTokens" }}
  {{- end }}
{{- end }}
{{- range $name := list "listen" "locator" "fail-open" }}
  {{- if hasKey (default dict $.Values.config.proxy) $name }}
    {{- fail (printf "config.proxy.%s is the chart's to set: use the values under proxy" $name) }}
  {{- end }}
{{- end }}
{{- range $name := list "pool" "servers" "data" "store" "http" "tokens" "guard" "retention" }}
  {{- if hasKey $.Values.config $name }}
    {{- fail (printf "config.%s is the chart's to set: use its own values, or secrets" $name) }}
  {{- end }}
{{- end }}
{{- range $name := list "standbys" "memory" }}
  {{- if hasKey (default dict $.Values.config.index) $name }}
    {{- fail (printf "config.index.%s is the chart's to set: use index.%s" $name $name) }}
  {{- end }}
{{- end }}
{{- if regexMatch `(?i)(password|jaas\.config|keystore\.key)":|://[^/"]*:[^/"]*@` (toJson .Values.config) }}
  {{- fail "config has a password, which would show in a ConfigMap: move it to one of secrets" }}
{{- end }}
{{- end }}
