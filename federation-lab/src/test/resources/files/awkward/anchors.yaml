apiVersion: example.com/v1
kind: Sample
metadata: {name: anchors}
defaults: &defaults
  image: app
  limits: &limits {cpu: 1, memory: 1Gi}
larger: &larger {limits: {cpu: 4}, extra: &word hello}
first:
  <<: *defaults
  image: other
last:
  image: other
  <<: *defaults
several:
  <<: [*larger, *defaults]
inline: {<<: {a: 1}, b: *limits}
*word : as a key
again: &word goodbye
list: [*word, *limits]
