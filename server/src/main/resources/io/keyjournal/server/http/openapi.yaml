openapi: 3.1.0
info:
  title: keyjournal
  version: "1"
  description: >-
    Any node answers every route. Query values are percent-encoded bytes, so a plus sign is a plus.
    In JSON a key is `key` when it is UTF-8, and otherwise `keyBase64`. Errors are RFC 9457. Each
    operation's `x-role` names the token that it needs; an admin's token grants everything.
security:
  - token: []
paths:
  /v1/keys:
    get:
      summary: List keys in byte order
      x-role: read
      parameters: &listing
        - $ref: "#/components/parameters/match"
        - $ref: "#/components/parameters/exclude"
        - $ref: "#/components/parameters/state"
        - $ref: "#/components/parameters/server"
        - $ref: "#/components/parameters/writtenAfter"
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/limit"
        - {name: cursor, in: query, description: The `next` of the page before, schema: {type: string}}
      responses:
        "200": {description: A page, content: {application/json: {schema: {$ref: "#/components/schemas/KeyPage"}}}}
        default: &problem {$ref: "#/components/responses/Problem"}
  /v1/names:
    get:
      summary: The same listing, of the keys alone
      x-role: read
      parameters: *listing
      responses:
        "200": {description: A page, content: {application/json: {schema: {$ref: "#/components/schemas/NamePage"}}}}
        default: *problem
  /v1/count:
    get:
      summary: Count entries; a key on two servers counts twice
      x-role: read
      parameters:
        - $ref: "#/components/parameters/match"
        - $ref: "#/components/parameters/exclude"
        - $ref: "#/components/parameters/state"
        - $ref: "#/components/parameters/server"
        - $ref: "#/components/parameters/writtenAfter"
        - $ref: "#/components/parameters/source"
      responses:
        "200": {description: The count, content: {application/json: {schema: {$ref: "#/components/schemas/Count"}}}}
        default: *problem
  /v1/key:
    get:
      summary: A key's newest entry in the index; 404 if it has none
      x-role: read
      parameters: &key
        - $ref: "#/components/parameters/key"
        - $ref: "#/components/parameters/keyBase64"
      responses:
        "200": {description: The entry, content: {application/json: {schema: {$ref: "#/components/schemas/KeyEntry"}}}}
        default: *problem
  /v1/prefixes:
    get:
      summary: One level of the prefix tree, whose delimiters are colon, dot, slash and bar
      x-role: read
      parameters:
        - {name: prefix, in: query, description: Leave it out for the root, schema: {type: string}}
        - {name: prefixBase64, in: query, schema: {type: string}}
        - $ref: "#/components/parameters/state"
        - $ref: "#/components/parameters/server"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {description: The level, content: {application/json: {schema: {$ref: "#/components/schemas/PrefixLevel"}}}}
        default: *problem
  /v1/stats:
    get:
      summary: Totals by server and prefix, TTLs, losses, lag and gaps
      x-role: read
      responses:
        "200": {description: The stats, content: {application/json: {schema: {$ref: "#/components/schemas/Stats"}}}}
        default: *problem
  /v1/locate:
    get:
      summary: Ask every server for a key, leaving its LRU alone
      x-role: read
      parameters: *key
      responses:
        "200": {description: The copies, content: {application/json: {schema: {$ref: "#/components/schemas/Location"}}}}
        default: *problem
  /v1/events:
    post:
      summary: Journal what an app did; answers once Kafka has every event
      x-role: app
      requestBody:
        required: true
        content: {application/json: {schema: {type: array, maxItems: 10000, items: {$ref: "#/components/schemas/AppEvent"}}}}
      responses:
        "200": {description: Journaled, content: {application/json: {schema: {$ref: "#/components/schemas/Accepted"}}}}
        default: *problem
  /v1/namespaces/bump:
    post:
      summary: Invalidate every item of a namespace
      x-role: admin
      parameters:
        - {name: name, in: query, required: true, schema: {type: string}}
        - {name: keyPrefix, in: query, description: What the apps' key provider puts before each key, schema: {type: string}}
      responses:
        "200": {description: Bumped, content: {application/json: {schema: {$ref: "#/components/schemas/BumpResult"}}}}
        default: *problem
  /v1/purge-preview:
    post:
      summary: Count on the servers what a purge job with this body would delete
      x-role: admin
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/PurgeRequest"}}}
      responses:
        "200": {description: The preview, content: {application/json: {schema: {$ref: "#/components/schemas/PurgePreview"}}}}
        default: *problem
  /v1/jobs:
    post:
      summary: Start a job. A lone string stands for a list of one
      x-role: admin
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/JobRequest"}}}
      responses:
        "202": &job {description: The job, content: {application/json: {schema: {$ref: "#/components/schemas/Job"}}}}
        default: *problem
    get:
      summary: List jobs, newest first
      x-role: read
      parameters:
        - {name: type, in: query, schema: {$ref: "#/components/schemas/JobType"}}
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {description: The jobs, content: {application/json: {schema: {$ref: "#/components/schemas/JobList"}}}}
        default: *problem
  /v1/jobs/{id}:
    get:
      summary: One job
      x-role: read
      parameters:
        - $ref: "#/components/parameters/id"
        - {name: wait, in: query, description: Seconds to wait for it to finish, schema: {type: integer, minimum: 0, maximum: 25}}
      responses: {"200": *job, default: *problem}
    delete:
      summary: Ask a job to stop; what it has done stays done
      x-role: admin
      parameters:
        - $ref: "#/components/parameters/id"
      responses: {"200": *job, default: *problem}
  /v1/snapshots:
    get:
      summary: The store's snapshots, newest first
      x-role: read
      responses:
        "200": {description: The list, content: {application/json: {schema: {$ref: "#/components/schemas/SnapshotList"}}}}
        default: *problem
  /v1/guarded:
    get:
      summary: The vault's copy of a guarded item; 404 for a miss, 503 in doubt
      x-role: app
      parameters: *key
      responses:
        "200": {description: The item, content: {application/json: {schema: {$ref: "#/components/schemas/GuardedValue"}}}}
        default: *problem
  /v1/guard:
    get:
      summary: What the sink guards; 404 if nothing
      x-role: any
      responses:
        "200": {description: The guard, content: {application/json: {schema: {$ref: "#/components/schemas/GuardStatus"}}}}
        default: *problem
  /v1/caller:
    get:
      summary: The caller's role; 401 if a token is needed
      x-role: any
      responses:
        "200": {description: The caller, content: {application/json: {schema: {$ref: "#/components/schemas/Caller"}}}}
        default: *problem
  /metrics:
    get:
      summary: This node's Prometheus metrics
      x-role: read
      responses:
        "200": {description: The metrics, content: {text/plain: {schema: {type: string}}}}
        default: *problem
  /healthz:
    get:
      summary: Passes while the process answers
      x-role: none
      security: []
      responses:
        "200": &health {description: It passes, content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}}
        default: *problem
  /readyz:
    get:
      summary: Passes while this node can do its role's work; otherwise 503 with the reason
      x-role: none
      security: []
      responses: {"200": *health, default: *problem}
  /openapi.json:
    get:
      summary: This description
      x-role: none
      security: []
      responses:
        "200": {description: The description, content: {application/json: {schema: {type: object}}}}
        default: *problem
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  responses:
    Problem: {description: An error, content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}}
  parameters:
    match: {name: match, in: query, description: Globs for the whole key; every key by default, schema: {type: array, items: {type: string}}}
    exclude: {name: exclude, in: query, description: Globs to leave out, schema: {type: array, items: {type: string}}}
    state: {name: state, in: query, schema: {enum: [live, lost], default: live}}
    server: {name: server, in: query, description: A configured server, schema: {type: string}}
    writtenAfter: {name: writtenAfter, in: query, description: Only journaled values, schema: &time {type: string, format: date-time}}
    source: {name: source, in: query, description: Only values that this app journaled, schema: {type: string}}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 10000, default: 100}}
    key: {name: key, in: query, description: Give this or keyBase64, schema: {type: string}}
    keyBase64: {name: keyBase64, in: query, schema: {type: string}}
    id: {name: id, in: path, required: true, schema: {type: string}}
