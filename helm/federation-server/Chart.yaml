apiVersion: v2
name: federation-server
description: The control plane of a federation of Kubernetes clusters
type: application
version: 0.1.0
appVersion: 0.1.0
