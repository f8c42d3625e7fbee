package dev.federation.server.http.access;

import dev.federation.server.http.openapi.ApiOperation;
import dev.federation.server.http.web.QueryParameters;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;

/** Tells a caller what its token is good for. */
@RestController
class WhoamiRoute {
    /** @param namespaces {@code ["*"]} for all, and empty for an agent or the extender */
    record Identity(
            String subject,
            Role role,
            List<String> namespaces,
            @Nullable Instant expiresAt) {}

    @GetMapping("/api/v1/whoami")
    @ApiOperation(id = "whoami", summary = "Ask what this token is good for")
    Identity whoami(@AuthenticationPrincipal Caller caller, ServerWebExchange exchange) {
        QueryParameters.allowOnly(exchange);
        List<String> namespaces = caller.seesAllNamespaces()
                ? List.of(Caller.ALL_NAMESPACES)
                : caller.namespaces().stream().sorted().toList();
        return new Identity(caller.subject(), caller.role(), namespaces, caller.expiresAt());
    }
}
