apiVersion: v2
name: federation-server
description: The control plane of a federation of Kubernetes clusters
type: application
version: 0.2.0
appVersion: 0.2.0
