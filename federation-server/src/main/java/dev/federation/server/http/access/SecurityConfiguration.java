package dev.federation.server.http.access;

import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.http.web.PathMatchers;
import java.util.List;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.HttpMethod;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.security.authentication.ReactiveAuthenticationManager;
import org.springframework.security.authorization.AuthorizationDecision;
import org.springframework.security.authorization.AuthorizationResult;
import org.springframework.security.config.observation.SecurityObservationSettings;
import org.springframework.security.config.web.server.SecurityWebFiltersOrder;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.core.Authentication;
import org.springframework.security.web.authentication.preauth.PreAuthenticatedAuthenticationToken;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.security.web.server.authentication.AuthenticationWebFilter;
import org.springframework.security.web.server.authorization.AuthorizationContext;
import org.springframework.security.web.server.context.NoOpServerSecurityContextRepository;
import org.springframework.security.web.server.firewall.ServerExchangeRejectedHandler;
import reactor.core.publisher.Mono;

/** Puts {@link TokenService} and {@link AccessRules} in front of every route. There is no session and no cookie. */
@Configuration(proxyBeanMethods = false)
class SecurityConfiguration {
    /** Served on the management port only; on the API port these paths lead nowhere. */
    private static final String[] OPEN = {"/actuator/health/**", "/actuator/prometheus"};

    /** The route checks its own token, which belongs to one check request and has no role. */
    private static final String CALLBACK = "/api/v1/callbacks/*";

    @Bean
    ReactiveAuthenticationManager tokenAuthentication(TokenService tokens) {
        return presented -> tokens.caller(String.valueOf(presented.getCredentials()))
                .<Authentication>map(caller -> new PreAuthenticatedAuthenticationToken(caller, "", List.of()));
    }

    @Bean
    SecurityWebFilterChain apiSecurity(
            ServerHttpSecurity http,
            ReactiveAuthenticationManager manager,
            TokenService tokens,
            TokenRateLimiter rates) {
        return http.securityMatcher(PathMatchers.matcher(PathMatchers.anyOf(OPEN)
                        .or(PathMatchers.anyOf(HttpMethod.POST, CALLBACK))
                        .negate()))
                .csrf(ServerHttpSecurity.CsrfSpec::disable)
                .logout(ServerHttpSecurity.LogoutSpec::disable)
                .requestCache(ServerHttpSecurity.RequestCacheSpec::disable)
                .securityContextRepository(NoOpServerSecurityContextRepository.getInstance())
                .addFilterAt(authentication(manager), SecurityWebFiltersOrder.AUTHENTICATION)
                .authorizeExchange(exchanges -> exchanges
                        .anyExchange()
                        .access((authentication, context) -> authorize(authentication, context, rates)))
                .exceptionHandling(handling -> handling.authenticationEntryPoint(
                        (exchange, failure) -> Mono.error(AuthorizationHeader.unauthorized(
                                "a token is needed, in the header Authorization: Bearer <token>",
                                exchange.getRequest()))))
                .addFilterAfter(new StreamCutoffFilter(tokens), SecurityWebFiltersOrder.AUTHORIZATION)
                .build();
    }

    /**
     * Turns off Spring Security's timers. There are several for each request, and the request's own timer says as much.
     */
    @Bean
    SecurityObservationSettings noSecurityObservations() {
        return SecurityObservationSettings.noObservations();
    }

    /** Spring Security turns away paths that could be read in two ways, such as those with {@code //} or {@code ;}. */
    @Bean
    ServerExchangeRejectedHandler ambiguousRequests() {
        return (exchange, rejection) -> Mono.error(ApiProblem.badRequest(
                "the request has an unknown method, or a path, parameter or header with characters that are not"
                        + " allowed, such as // or ; in the path"));
    }

    private static AuthenticationWebFilter authentication(ReactiveAuthenticationManager manager) {
        AuthenticationWebFilter filter = new AuthenticationWebFilter(manager);
        filter.setServerAuthenticationConverter(exchange ->
                Mono.fromCallable(() -> AuthorizationHeader.token(exchange.getRequest())
                        .map(token -> new PreAuthenticatedAuthenticationToken("", token))
                        .orElse(null)));
        filter.setAuthenticationFailureHandler((chain, failure) -> Mono.error(AuthorizationHeader.unauthorized(
                String.valueOf(failure.getMessage()), chain.getExchange().getRequest())));
        return filter;
    }

    private static Mono<AuthorizationResult> authorize(
            Mono<Authentication> authentication, AuthorizationContext context, TokenRateLimiter rates) {
        ServerHttpRequest request = context.getExchange().getRequest();
        return Caller.of(authentication)
                .doOnNext(caller -> RequestIdentity.store(caller, context.getExchange()))
                .flatMap(caller -> rates.refusal(caller, request)
                        .or(() -> AccessRules.refusal(
                                caller, request.getMethod(), request.getPath().pathWithinApplication()))
                        .map(Mono::<AuthorizationResult>error)
                        .orElseGet(() -> Mono.just(new AuthorizationDecision(true))))
                .defaultIfEmpty(new AuthorizationDecision(false));
    }
}
