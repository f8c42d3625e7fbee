package dev.federation.api.client;

import org.jspecify.annotations.Nullable;

/** Which of a workload's logs to read. A null field does not filter. */
public record LogQuery(
        boolean follow,
        @Nullable String cluster,
        @Nullable String pod,
        @Nullable String container,
        @Nullable Integer tailLines) {
    public static LogQuery everything(boolean follow) {
        return new LogQuery(follow, null, null, null, null);
    }

    RequestPath query(RequestPath path) {
        return path.flag("follow", follow)
                .with("cluster", cluster)
                .with("pod", pod)
                .with("container", container)
                .with("tailLines", tailLines == null ? null : tailLines.toString());
    }
}
