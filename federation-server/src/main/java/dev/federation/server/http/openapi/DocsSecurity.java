package dev.federation.server.http.openapi;

import dev.federation.server.http.web.PathMatchers;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.annotation.Order;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.security.web.server.context.NoOpServerSecurityContextRepository;

/**
 * The OpenAPI description is the same on every server, so it needs no token. Its page still has a strict content
 * security policy, since users type tokens into it.
 */
@Configuration(proxyBeanMethods = false)
class DocsSecurity {
    private static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:;"
            + " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

    @Bean
    @Order(2)
    SecurityWebFilterChain openDocs(ServerHttpSecurity http) {
        return http.securityMatcher(PathMatchers.matcher(
                        PathMatchers.anyOf(DocsRoutes.YAML, DocsRoutes.JSON, DocsRoutes.PAGE, DocsRoutes.ASSET)))
                .csrf(ServerHttpSecurity.CsrfSpec::disable)
                .logout(ServerHttpSecurity.LogoutSpec::disable)
                .requestCache(ServerHttpSecurity.RequestCacheSpec::disable)
                .securityContextRepository(NoOpServerSecurityContextRepository.getInstance())
                .headers(headers -> headers.contentSecurityPolicy(policy -> policy.policyDirectives(POLICY)))
                .build();
    }
}
