---
---
# Source: nothing.yaml
--- # the first
{apiVersion: example.com/v1, kind: Sample, metadata: {name: flow,},
  list: [a, b,], "quoted":1, bare, nested: [{a: b}, [c], d: e]}
...
---
null
---
apiVersion: v1
kind: List
items:
- &item {apiVersion: example.com/v1, kind: Sample, metadata: {name: listed}}
- <<: *item
  metadata: {name: merged}
---
apiVersion: example.com/v1
kind: SampleList
items: [{metadata: {name: typed}}]
---
