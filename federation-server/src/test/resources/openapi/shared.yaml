# What docs/openapi.yaml cannot learn from the routes' signatures, their @ApiOperation, or the records that they return.

# The tag of the routes in each package of a layer, such as feature.workload, and in its sub-packages.
tags:
  workload: Workloads
  podlogs: Workloads
  explain: Workloads
  cluster: Clusters
  snapshot: Clusters
  recovery: Clusters
  namespace: Namespaces
  setup: Set-up
  checks: Checks
  access: Access
  audit: Access
  agents: Kubernetes
  extender: Kubernetes

# By the segment before the variable.
pathParameters:
  namespaces: The namespace, which is the same in every cluster
  workloads: The workload's name
  clusters: The cluster's name
  checks: The check's name
  tokens: The token's id, which is not its secret
  callbacks: The question's id

# Laid over what the signature says. Unless stated, one that is read by hand is a string in the query.
parameters:
  limit:
    description: The most items on a page, 500 if absent. More than 5,000 counts as 5,000
    # No `default`: the page and some generated clients would send it with a watch too, which refuses it.
    schema: {minimum: 1}
  continue:
    description: The previous page's `continue`
  clusterSelector:
    description: A label selector, as in `region=eu,tier!=spot`, that the cluster must match
  strategy:
    description: How one cluster is picked from those that fit
    schema: {$ref: '#/components/schemas/StrategyName', type: null}
  check:
    description: Checks that must pass first
    explode: false
    schema: {type: array, items: {type: string}}
  uniqueNames:
    description: Gives Pods, Jobs, ConfigMaps and Secrets a suffix, so that one bundle can run several times at once
  rerun:
    description: Runs a finished workload again, as a new revision
  Idempotency-Key:
    in: header
    description: A retry with the same key gets the workload that the first try made, and reruns nothing
    schema: {minLength: 1, maxLength: 255}
  phase:
    description: Only workloads in one of these phases
    explode: false
    schema: {type: array, items: {$ref: '#/components/schemas/Phase'}}
  cluster:
    description: Only workloads in this cluster
  labelSelector:
    description: Only workloads whose labels match, as in `team=shop,tier in (web,api)`
  watch:
    description: Answers with server-sent events, and then takes neither `limit` nor `continue`
    required: null
    schema: {type: boolean, default: false, enum: null}
  Last-Event-ID:
    in: header
    description: Resumes a stream of events after the one with this id
    required: null
    schema: {type: string, format: null}
  for:
    description: What the latest revision is to reach
    schema: {enum: [placed, running, done]}
  timeout:
    description: How long to wait, as in `90s` or `1h30m`. At most `24h`
  follow:
    description: Waits for the start, and ends when the workload has finished and its log is complete
    schema: {type: boolean, default: false}
  pod:
    description: Only this pod's lines
  container:
    description: Only this container's lines
  tailLines:
    description: Starts this many lines before the end
    schema: {type: integer, format: int64, minimum: 0}

# A JSON merge patch (RFC 7386) for the generated document: null removes.
patch:
  info:
    title: Federation
    version: v1
    description: |
      Places Kubernetes workloads in a fleet of clusters.

      - A field that has no value is left out, and is never null. Later versions may add fields.
      - Bodies are read whatever their content type.
      - An error is an RFC 9457 problem, and changes nothing. After a 503, a write may or may not have taken effect.
      - Each operation names the roles that may call it. A submitter, approver or viewer must also have the namespace.
  servers:
    - {url: /, description: The server that this description came from}
  tags:
    - {name: Workloads, description: 'Submit bundles of manifests, follow them, and ask where they would go'}
    - {name: Clusters, description: The members of the fleet}
    - {name: Namespaces, description: How the fleet is shared}
    - {name: Checks, description: What must pass before a workload starts}
    - {name: Set-up, description: 'Clusters, namespaces and checks as manifests'}
    - {name: Access, description: 'Who may call, and who did'}
    - {name: Kubernetes, description: Called by agents and by kube-scheduler}
  security:
    - token: []
  paths:
    /api/v1/workloads: &watched
      get:
        responses:
          '200':
            content:
              text/event-stream:
                schema:
                  type: string
                  description: >-
                    With `watch=true`: every matching workload, then each change. The data of a `workload` event is a
                    Workload. That of `deleted`, and of `left` for one that no longer matches, has `namespace` and
                    `name`.
    /api/v1/namespaces/{namespace}/workloads: *watched
    /api/v1/namespaces/{namespace}/workloads/{name}/logs:
      get:
        responses:
          '200':
            content:
              text/plain:
                schema: {type: string, description: The bytes that the containers wrote}
              text/event-stream:
                schema: {type: string, description: 'An event with an id for each line, and then an `end` event'}
    /api/v1/namespaces/{namespace}/workloads/{name}/wait:
      get:
        responses:
          '408': &unreached
            content:
              application/problem+json:
                schema: {$ref: '#/components/schemas/WorkloadProblem'}
          '424': *unreached
    /api/v1/callbacks/{id}:
      post:
        description: Only the question's own token opens it.
        x-roles: null
        security: [{callbackToken: []}]
        responses: {'403': null}
    /api/v1/extender/filter:
      post:
        security: [{token: []}, {tokenAsPassword: []}]
        responses: {'422': null}
    /api/v1/agent:
      get:
        responses: {'422': null}
  components:
    securitySchemes:
      token: {type: http, scheme: bearer, description: An API token or an OIDC token}
      callbackToken: {type: http, scheme: bearer, description: "Only for callbacks: the question's `callback.token`"}
      tokenAsPassword: {type: http, scheme: basic, description: 'Only for the extender: any user name, and a token'}
    responses:
      Unauthorized:
        description: The token is missing, unknown, revoked or expired
        content: &problem
          application/problem+json:
            schema: {$ref: '#/components/schemas/Problem'}
      Forbidden:
        description: The token has another role, is not for this namespace, or is an OIDC token that no rule matches
        content: *problem
      NotFound:
        description: What the path names does not exist
        content: *problem
      Unprocessable:
        description: A parameter or field is unknown, or its value is wrong
        content: *problem
      OtherProblem:
        description: 400 for what cannot be parsed, 413 for too large a body, or 503 with `Retry-After`
        content: *problem
    requestBodies:
      Bundle:
        description: Kubernetes manifests as kubectl takes them, with at most one Placement
        required: true
        content:
          application/yaml:
            schema: {type: string}
            example: |
              apiVersion: batch/v1
              kind: Job
              metadata: {name: hello}
              spec:
                template:
                  spec:
                    restartPolicy: Never
                    containers:
                      - {name: main, image: busybox, command: [echo, hello]}
          application/json:
            schema: {$ref: '#/components/schemas/KubernetesObject'}
      Setup:
        description: Manifests of `federation.dev/v1` with the kinds Cluster, Namespace and Check, up to 8 MiB
        required: true
        content:
          application/yaml:
            schema: {type: string}
            example: |
              apiVersion: federation.dev/v1
              kind: Namespace
              metadata: {name: shop}
              spec: {quota: {cpu: 100}}
          application/json:
            schema: {$ref: '#/components/schemas/KubernetesObject'}
      Rollback:
        required: false
        content:
          application/json:
            schema: {$ref: '#/components/schemas/RollbackRequest'}
      Dump:
        description: What `kubectl get nodes,pods,... -A -o json` prints, up to 256 MiB
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/KubernetesObject'}
    schemas:
      Problem:
        type: object
        description: An RFC 9457 problem.
        required: [type, title, status, detail]
        properties:
          type: {type: string}
          title: {type: string}
          status: {type: integer, format: int32}
          detail: {type: string, description: Names the cause}
          instance: {type: string, description: The request's path}
      WorkloadProblem:
        description: A problem that also has the workload's fields.
        allOf: [{$ref: '#/components/schemas/Problem'}, {$ref: '#/components/schemas/Workload'}]
      KubernetesObject:
        type: object
        description: One object, or a List of them.
        additionalProperties: true
      Taint:
        required: [key, effect]
        properties:
          effect: {enum: [NoSchedule, PreferNoSchedule, NoExecute]}
      ClusterChange:
        type: object
        description: An omitted field stays as it is. The other fields of a Cluster are passed over.
        properties:
          labels: &strings {type: object, additionalProperties: {type: string}}
          taints: {type: array, items: {$ref: '#/components/schemas/Taint'}}
          cordoned: {type: boolean, description: Whether it is closed to new work}
          weight: {type: integer, format: int32, minimum: 0, description: Its share where replicas are divided}
          scalableNodes: {type: array, maxItems: 50, items: {$ref: '#/components/schemas/NodePoolRequest'}}
        examples: [{labels: {region: eu}}]
      NodePoolRequest:
        type: object
        description: Nodes of one shape that a member's autoscaler can add.
        required: [allocatable, count]
        additionalProperties: false
        properties:
          name: {type: string, description: 'By default `pool-1`, `pool-2` and so on'}
          labels: *strings
          taints: {type: array, items: {$ref: '#/components/schemas/Taint'}}
          allocatable:
            type: object
            additionalProperties: {type: string}
            description: Of one node, as Kubernetes quantities. `pods` is 110 if absent
          count:
            type: integer
            format: int32
            minimum: 0
            maximum: 5000
            description: The most that the pool can have. Nodes that have all of its labels count towards that
          readyWithin: {type: string, default: 10m, description: How long a new one may take to come. At most `24h`}
      NamespaceChange:
        type: object
        description: An omitted field stays as it is. The other fields of a Namespace are passed over.
        properties:
          quota:
            type: object
            additionalProperties: {type: string}
            description: Kubernetes quantities by resource. It replaces the whole quota, so `{}` removes it
          weight: {type: integer, format: int32, minimum: 1}
          clusterSelector:
            description: The clusters that its work may go to, as a selector or as in `env=prod`. `{}` selects all
            oneOf: [{$ref: '#/components/schemas/Selector'}, {type: string}]
        examples: [{quota: {cpu: '100', nvidia.com/gpu: '16'}, weight: 1}]
      RollbackRequest:
        type: object
        additionalProperties: false
        properties:
          revision: {type: integer, format: int32, minimum: 1, description: The one to return to}
      TokenRequest:
        type: object
        required: [role]
        additionalProperties: false
        properties:
          role: {$ref: '#/components/schemas/Role'}
          namespaces:
            type: array
            items: {type: string}
            description: Required for a submitter, approver or viewer, and refused for others. `["*"]` means all
          cluster: {type: string, description: 'Required for an agent, and refused for others'}
          expiresIn: {type: string, description: 'As in `720h`. Without it, the token does not expire'}
        examples: [{role: submitter, namespaces: [ci], expiresIn: 720h}]
      FinalOutcome: {type: string, enum: [Passed, Failed]}
      CheckAnswer:
        type: object
        required: [revision, outcome]
        additionalProperties: false
        properties:
          revision: {type: integer, format: int32, minimum: 1, description: The one that was looked at}
          outcome: {$ref: '#/components/schemas/FinalOutcome'}
          message: {type: string}
      CallbackAnswer:
        type: object
        required: [outcome]
        additionalProperties: false
        properties:
          outcome: {$ref: '#/components/schemas/FinalOutcome'}
          message: {type: string}
      ExtenderArguments:
        type: object
        description: What kube-scheduler sends to an extender that has `nodeCacheCapable` off.
        required: [Pod, Nodes]
        properties:
          Pod: {$ref: '#/components/schemas/KubernetesObject'}
          Nodes: {$ref: '#/components/schemas/KubernetesObject'}
      CheckDefinition:
        type: object
        description: A check of a namespace. Admins also see the settings of its type, with secrets as `(hidden)`.
        required: [namespace, name, type, required]
        additionalProperties: true
        properties:
          namespace: {type: string}
          name: {type: string}
          type: {$ref: '#/components/schemas/CheckType'}
          required: &required {type: boolean, description: Whether every workload of the namespace must pass it}
      CheckDefinitionPage:
        type: object
        description: One page of a list.
        required: [items]
        properties:
          items: {type: array, items: {$ref: '#/components/schemas/CheckDefinition'}}
          continue: {type: string, description: What to pass as `continue` for the next page; absent on the last}
      CheckRequest:
        oneOf:
          - $ref: '#/components/schemas/ExternalCheck'
          - $ref: '#/components/schemas/HttpCheck'
          - $ref: '#/components/schemas/PrometheusCheck'
          - $ref: '#/components/schemas/JobCheck'
          - $ref: '#/components/schemas/KeptnCheck'
        discriminator:
          propertyName: type
          mapping:
            external: '#/components/schemas/ExternalCheck'
            http: '#/components/schemas/HttpCheck'
            prometheus: '#/components/schemas/PrometheusCheck'
            job: '#/components/schemas/JobCheck'
            keptn: '#/components/schemas/KeptnCheck'
      ExternalCheck:
        type: object
        description: Waits for an approver's answer.
        required: [type]
        additionalProperties: false
        properties:
          type: {type: string, enum: [external]}
          required: *required
      HttpCheck:
        type: object
        description: Posts a signed description of the workload to a service, which answers at once or calls back.
        required: [type, url, secret]
        additionalProperties: false
        properties:
          type: {type: string, enum: [http]}
          required: *required
          url: {type: string, description: Its host must be one that the server allows}
          secret: {type: string, description: '`whsec_` and 24 to 64 bytes in base64'}
          headers: *strings
      PrometheusCheck:
        type: object
        description: Runs an instant query until every series is within a threshold.
        required: [type, url, query, threshold]
        additionalProperties: false
        properties:
          type: {type: string, enum: [prometheus]}
          required: *required
          url: {type: string, description: The base URL. Its host must be one that the server allows}
          query: {type: string}
          threshold: {$ref: '#/components/schemas/Threshold'}
          interval: {type: string, default: 10s, description: 'The pause between queries, at least `1s`'}
          headers: *strings
      Threshold:
        type: object
        required: [operator, value]
        additionalProperties: false
        properties:
          operator: {type: string, enum: ['<', '<=', '==', '!=', '>=', '>']}
          value: {type: number, format: double}
      JobCheck:
        type: object
        description: Runs a Job in the chosen cluster, and passes if it succeeds.
        required: [type, job]
        additionalProperties: false
        properties:
          type: {type: string, enum: [job]}
          required: *required
          job: {$ref: '#/components/schemas/KubernetesObject'}
      KeptnCheck:
        type: object
        description: Follows Keptn's pre-deployment evaluations in one member.
        required: [type, cluster]
        additionalProperties: false
        properties:
          type: {type: string, enum: [keptn]}
          required: *required
          cluster: {type: string, description: The member in which Keptn runs}
          namespace: {type: string, description: "Where Keptn's objects are; by default, the workload's"}
