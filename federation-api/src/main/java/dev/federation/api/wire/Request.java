package dev.federation.api.wire;

import com.fasterxml.jackson.annotation.JsonTypeInfo;

/** What the server can ask of an agent on the side channel. Each is narrow, so that no request can read a Secret. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type")
public sealed interface Request {
    /** Follows one KeptnWorkloadVersion. {@link Reply.KeptnStatus} answers, at first and at each change. */
    record WatchKeptn(String namespace, String name) implements Request {}
}
