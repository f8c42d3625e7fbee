package dev.federation.server.http.openapi;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * What a route's signature does not tell {@code docs/openapi.yaml}. {@code OpenApiIT} generates that file, and takes
 * what routes share from the test resource {@code openapi/shared.yaml}.
 */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface ApiOperation {
    /** The method's name in generated clients, so it never changes. One for each path, in alphabetical order. */
    String[] id();

    String summary();

    /** Parameters and headers that are read by hand or mean something special: a shared name, or "name: meaning". */
    String[] reads() default {};

    /** The name of a shared request body, or of the shared schema of a JSON body. */
    String body() default "";

    /** The reply's schema, where the signature leaves it open: a tree, or a path with a second handler. */
    String returns() default "";

    /** As in "409: It has finished", or "404" alone. Left out are a lone success and the problems of every route. */
    String[] replies() default {};
}
