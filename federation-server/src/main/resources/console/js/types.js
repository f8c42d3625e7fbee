/** @file The API's documents, as far as the console reads them, and what a view is handed. */

/** @typedef {{subject: string, role: string, namespaces?: string[], expiresAt?: string}} Caller */

/** @typedef {Record<string, string>} Quantities */

/**
 * @typedef {object} Cluster
 * @property {string} name
 * @property {string} state
 * @property {string} message
 * @property {Record<string, string>} labels
 * @property {{key: string, value: string, effect: string}[]} taints
 * @property {boolean} cordoned
 * @property {number} weight
 * @property {NodePool[]} scalableNodes
 * @property {number} nodes
 * @property {number} workloads
 * @property {Quantities} allocatable
 * @property {Quantities} used
 * @property {Quantities} held a part of `used`
 * @property {string} [lastSeen]
 * @property {string} [kubernetesVersion]
 */

/** @typedef {{name: string, allocatable: Quantities, count: number, readyWithin: string}} NodePool */

/** @typedef {{namespace: string, name: string, message: string}} DrainEntry */

/** @typedef {{name: string, moving: DrainEntry[], staying: DrainEntry[]}} Drain */

/** @typedef {{name: string, quota: Quantities, weight: number, usage: Quantities, waiting: number}} Namespace */

/**
 * @typedef {object} Workload
 * @property {string} namespace
 * @property {string} name
 * @property {string} id
 * @property {number} revision
 * @property {Record<string, string>} labels
 * @property {string} phase
 * @property {number} replicas without those that are leaving
 * @property {number} readyReplicas
 * @property {number} [exitCode]
 * @property {string} [reason]
 * @property {string} [message]
 * @property {string} createdAt
 * @property {string} [finishedAt]
 * @property {Check[]} checks
 * @property {{cluster: string, roomHeldUntil?: string, timesOutAt: string}} [permit]
 * @property {Placement[]} placements
 */

/**
 * @typedef {object} Check
 * @property {string} name
 * @property {string} type
 * @property {boolean} required
 * @property {string} outcome
 * @property {string} [message]
 * @property {string} [answeredBy]
 * @property {string} [answeredAt]
 */

/**
 * @typedef {object} Placement
 * @property {string} cluster
 * @property {number} attempt
 * @property {number} revision
 * @property {number} replicas
 * @property {number} readyReplicas
 * @property {string} [lastSeen]
 * @property {string} [leaving]
 * @property {{name: string, node?: string, phase: string, exitCode?: number, reason?: string}[]} pods
 */

/** @typedef {{revision: number, createdAt: string, latest: boolean, rollbackTo?: number, manifest: any[]}} Revision */

/** @typedef {{time: string, reason: string, message: string, cluster?: string}} WorkloadEvent */

/** @typedef {{filter: string, message: string, nodes: number}} Reason */

/**
 * @typedef {object} Verdict
 * @property {string} name
 * @property {boolean} fits
 * @property {number} [replicas] its share of a divided bundle
 * @property {string} [pod]
 * @property {Reason[]} reasons
 * @property {Reason[]} [excluded]
 * @property {string[]} unchecked
 */

/** @typedef {{chosen: string[], message?: string, clusters: Verdict[], warnings: string[]}} Explanation */

/**
 * @typedef {object} Page
 * @property {Caller} caller
 * @property {AbortSignal} signal ends when the user leaves the view
 * @property {(...content: import('./dom.js').Content[]) => void} show does nothing once the signal has ended
 */

export {};
