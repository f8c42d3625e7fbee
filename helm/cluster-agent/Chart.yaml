apiVersion: v2
name: cluster-agent
description: Joins a Kubernetes cluster to a federation
type: application
version: 0.1.0
appVersion: 0.1.0
