/** What a server does with requests while it is not the active one. */
@NullMarked
package dev.federation.server.standby;

import org.jspecify.annotations.NullMarked;
