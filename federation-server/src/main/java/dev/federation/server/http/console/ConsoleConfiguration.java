package dev.federation.server.http.console;

import static org.springframework.web.reactive.function.server.RequestPredicates.GET;
import static org.springframework.web.reactive.function.server.RequestPredicates.HEAD;

import dev.federation.server.http.web.PathMatchers;
import java.net.URI;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.annotation.Order;
import org.springframework.core.io.ClassPathResource;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.MediaType;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.security.web.server.context.NoOpServerSecurityContextRepository;
import org.springframework.security.web.server.header.ReferrerPolicyServerHttpHeadersWriter.ReferrerPolicy;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerRequest;
import org.springframework.web.reactive.function.server.ServerResponse;

/** Serves the console's static files. They hold no data, so they need no token. */
@Configuration(proxyBeanMethods = false)
class ConsoleConfiguration {
    /** With Trusted Types required and no policy allowed, no string can become markup or script. */
    private static final String POLICY = String.join(
            "; ",
            "default-src 'none'",
            "script-src 'self'",
            "style-src 'self'",
            "img-src 'self'",
            "connect-src 'self'",
            "base-uri 'none'",
            "form-action 'none'",
            "frame-ancestors 'none'",
            "require-trusted-types-for 'script'",
            "trusted-types 'none'");

    @Bean
    RouterFunction<ServerResponse> consoleFiles() {
        return RouterFunctions.route()
                // A load balancer that probes "/", as GKE's does, takes anything but 200 for a failure.
                .route(
                        GET("/").and(request -> !isBrowser(request)).or(HEAD("/")),
                        request -> ServerResponse.ok()
                                .contentType(MediaType.TEXT_PLAIN)
                                .bodyValue("Federation is serving. The console is at console/\n"))
                // Relative, like the console's own links, so that a proxy may put a prefix before the server's paths.
                .route(
                        GET("/").or(GET("/console")),
                        request -> ServerResponse.temporaryRedirect(URI.create("console/"))
                                .build())
                .GET(
                        "/console/",
                        request -> ServerResponse.ok()
                                .contentType(MediaType.TEXT_HTML)
                                .bodyValue(new ClassPathResource("console/index.html")))
                .resources("/console/**", new ClassPathResource("console/"))
                .build();
    }

    @Bean
    @Order(1)
    SecurityWebFilterChain consoleSecurity(ServerHttpSecurity http) {
        return http.securityMatcher(PathMatchers.matcher(PathMatchers.anyOf(HttpMethod.GET, "/", "/console/**")
                        .or(PathMatchers.anyOf(HttpMethod.HEAD, "/"))))
                .csrf(ServerHttpSecurity.CsrfSpec::disable)
                .logout(ServerHttpSecurity.LogoutSpec::disable)
                .requestCache(ServerHttpSecurity.RequestCacheSpec::disable)
                .securityContextRepository(NoOpServerSecurityContextRepository.getInstance())
                .headers(headers -> headers.contentSecurityPolicy(policy -> policy.policyDirectives(POLICY))
                        .referrerPolicy(referrer -> referrer.policy(ReferrerPolicy.NO_REFERRER)))
                .build();
    }

    private static boolean isBrowser(ServerRequest request) {
        return request.headers().header(HttpHeaders.ACCEPT).stream().anyMatch(types -> types.contains("text/html"));
    }
}
