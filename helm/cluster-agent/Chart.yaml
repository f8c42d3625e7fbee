apiVersion: v2
name: cluster-agent
description: Joins a Kubernetes cluster to a federation
type: application
version: 0.2.0
appVersion: 0.2.0
