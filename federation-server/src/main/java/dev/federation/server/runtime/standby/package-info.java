/** What a server does with requests while it is not the active one. */
@NullMarked
package dev.federation.server.runtime.standby;

import org.jspecify.annotations.NullMarked;
