/**
 * A Jakarta Connectors resource adapter. Applications use {@link io.gangway.connector.StoreConnectionFactory} and
 * {@link io.gangway.connector.StoreConnection}; the other types are for the server.
 */
@NullMarked
package io.gangway.connector;

import org.jspecify.annotations.NullMarked;
