/** Answers the requests that the server sends beside its orders: for logs, Keptn's status, surveys and strays. */
@NullMarked
package dev.federation.agent.request;

import org.jspecify.annotations.NullMarked;
