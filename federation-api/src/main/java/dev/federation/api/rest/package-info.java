/** The documents of the REST API. Their field names are a public contract. */
@NullMarked
package dev.federation.api.rest;

import org.jspecify.annotations.NullMarked;
