package dev.federation.server.http.openapi;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Adds to a route what {@code docs/openapi.yaml} cannot take from its signature. {@code OpenApiIT} generates that file,
 * and takes what routes share from the test resource {@code openapi/shared.yaml}.
 */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface ApiOperation {
    /** The method's name in generated clients, so it never changes. One for each path, in alphabetical order. */
    String[] id();

    String summary();

    /**
     * Parameters and headers that the route reads by hand, or that mean something special. Each is a name from {@code
     * shared.yaml}, or "name: meaning".
     */
    String[] reads() default {};

    /** The name of a shared request body, or of the shared schema of a JSON body. */
    String body() default "";

    /** The reply's schema, where the signature does not give it: for a JSON tree, or a path with a second handler. */
    String returns() default "";

    /**
     * Such as "409: It has finished", or "404" alone. A single success status, and the problems that every route has,
     * need not be listed.
     */
    String[] replies() default {};
}
